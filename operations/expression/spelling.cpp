#include "operations/expression/spelling.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <variant>

#include "core/print/escape.hpp"
#include "core/print/values.hpp"
#include "operations/expression/literals.hpp"

namespace colwarp::detail {
namespace {

constexpr std::size_t most_spelled_bytes = std::size_t{1} << 22;
constexpr int brief_width = 120;
constexpr int brief_depth = 8;

// How tightly Python binds each operator.
enum class binding { any, comparison, either, both, sum, product, sign, power, atom };

binding binding_of(const written_step& step) {
  if (step.form == syntax::prefix) return binding::sign;
  if (step.form != syntax::infix) return binding::atom;
  switch (step.id) {
    case operator_id::logical_or: return binding::either;
    case operator_id::logical_and: return binding::both;
    case operator_id::add:
    case operator_id::subtract: return binding::sum;
    case operator_id::multiply:
    case operator_id::divide:
    case operator_id::floor_divide:
    case operator_id::modulo: return binding::product;
    case operator_id::power: return binding::power;
    default: return binding::comparison;
  }
}

// What the left and the right operand must bind like. In C++ & and | are looser than comparisons, so there
// they keep their parentheses.
std::pair<binding, binding> needs_of(binding own) {
  if (own == binding::comparison) return {binding::sum, binding::sum};
  if (own == binding::power) return {binding::atom, binding::sign};
  return {own, static_cast<binding>(static_cast<int>(own) + 1)};
}

// Of a time that is not a whole second, with nanoseconds as a fraction.
std::string spell_microseconds(__int128_t nanoseconds) {
  return (nanoseconds % 1000 == 0 ? decimal(nanoseconds / 1000) : decimal(nanoseconds, 3)).to_string();
}

std::string spell_timedelta(__int128_t nanoseconds) {
  std::string fields;
  const auto add = [&](const char* name, __int128_t count, const std::string& spelled) {
    if (count != 0) fields += (fields.empty() ? "" : ", ") + (name + spelled);
  };
  for (const auto& [name, seconds] :
       {std::pair{"days=", 86'400}, {"hours=", 3600}, {"minutes=", 60}, {"seconds=", 1}}) {
    const std::int64_t length = seconds * nanoseconds_per_second;
    add(name, nanoseconds / length, decimal(nanoseconds / length).to_string());
    nanoseconds %= length;
  }
  add("microseconds=", nanoseconds, spell_microseconds(nanoseconds));
  return "timedelta(" + (fields.empty() ? "0" : fields) + ')';
}

std::string spell_time_literal(const scalar& value) {
  const data_type& type = value.type;
  const __int128_t nanoseconds = __int128_t{value.as<std::int64_t>()} * nanoseconds_per_step(type);
  if (type.id() == type_id::duration) return spell_timedelta(nanoseconds);
  // The numbers of text such as "1998-09-02 01:30:00.500Z", up to the seconds.
  const std::string shown = spell_scalar(value);
  std::string fields;
  for (std::size_t at = 0, used = 0; at < std::min(shown.find('.'), shown.size()); at += used + 1)
    fields += (at == 0 ? "" : ", ") + std::to_string(std::stoll(shown.substr(at), &used));
  if (const __int128_t rest = nanoseconds % nanoseconds_per_second; rest != 0)
    fields += ", " + spell_microseconds(rest < 0 ? rest + nanoseconds_per_second : rest);
  const char* name = is_time_of_day(type)                   ? "time("
                     : shown.find(' ') == std::string::npos ? "date("
                                                            : "datetime(";
  return name + fields + (type.zone().empty() ? ")" : ", tzinfo=UTC)");
}

std::string spell_literals(const std::vector<scalar>& values, std::size_t most_bytes) {
  std::string list;
  for (std::size_t i = 0; i < values.size() && list.size() <= most_bytes; ++i)
    list += (i == 0 ? "" : ", ") + spell_literal(values[i]);
  return list;
}

std::string spell_column(const data_type& type) { return '<' + printable(type.name()) + " column>"; }

// Writes from left to right, with a stack of what is still to come.
class expression_speller {
 public:
  expression_speller(std::span<const written_part> parts, int most_depth, std::size_t most_bytes)
      : parts_(parts), most_depth_(most_depth), most_bytes_(most_bytes) {}

  std::string spell(int root) const {
    std::string line;
    std::vector<piece> to_come{operand{.part = root, .needs_lit = true}};
    while (!to_come.empty() && line.size() <= most_bytes_) {
      const piece next = std::move(to_come.back());
      to_come.pop_back();
      if (const auto* text = std::get_if<std::string>(&next)) {
        line += *text;
        continue;
      }
      const std::vector<piece> inner = enclosed(std::get<operand>(next));
      to_come.insert(to_come.end(), inner.rbegin(), inner.rend());
    }
    return to_come.empty() ? line : line.append(ellipsis);
  }

 private:
  struct operand {
    int part;
    int depth = 0;
    binding needs = binding::any;
    bool needs_lit = false;  // a bare value would be no expression here
  };
  using piece = std::variant<std::string, operand>;

  std::vector<piece> enclosed(const operand& at) const {
    const written_part& part = parts_[at.part];
    if (part.operands.empty()) return {leaf(*part.step, at)};
    if (at.depth > most_depth_) return {std::string(ellipsis)};
    std::vector<piece> pieces = pieces_of(part, at.depth + 1);
    if (binding_of(*part.step) < at.needs) {
      pieces.insert(pieces.begin(), "(");
      pieces.emplace_back(")");
    }
    return pieces;
  }

  static std::string leaf(const written_step& step, const operand& at) {
    if (step.form == syntax::column_name) return "col(" + spell_text(step.text) + ')';
    if (step.form == syntax::column) return spell_column(*step.type);
    const std::string value = spell_literal(step.values[0]);
    if (step.form == syntax::lit || at.needs_lit)
      return "lit(" + value + (step.type ? ", " + spell_text(step.type->name()) : "") + ')';
    return value.starts_with('-') && at.needs > binding::sign ? '(' + value + ')' : value;
  }

  std::vector<piece> pieces_of(const written_part& part, int depth) const {
    const written_step& step = *part.step;
    const auto inner = [&](std::size_t place, binding needs = binding::any, bool needs_lit = false) {
      return operand{part.operands[place], depth, needs, needs_lit};
    };
    const std::string name(step.name);
    const std::size_t count = part.operands.size();
    if (step.form == syntax::prefix) return {name, inner(0, binding::sign, true)};
    if (step.form == syntax::otherwise) return {inner(0), ".otherwise(", inner(1), ")"};
    if (step.form == syntax::when && count == 2) return {"when(", inner(0), ").then(", inner(1), ")"};
    if (step.form == syntax::when) return {inner(0), ".when(", inner(1), ").then(", inner(2), ")"};
    if (step.form == syntax::infix) {
      const auto [left, right] = needs_of(binding_of(step));
      const bool is_right_bare = parts_[part.operands[1]].step->form == syntax::value;
      return {inner(0, left, is_right_bare), ' ' + name + ' ', inner(1, right)};
    }
    std::vector<piece> pieces{inner(0, binding::atom, true), '.' + name + '(' + arguments_of(step)};
    for (std::size_t place = 1; place < count; ++place)
      pieces.insert(pieces.end(), {place == 1 ? "" : ", ", inner(place)});
    pieces.emplace_back(")");
    return pieces;
  }

  std::string arguments_of(const written_step& step) const {
    if (step.id == operator_id::cast) return spell_text(step.type->name());
    if (step.id == operator_id::is_in)
      return step.type ? spell_column(*step.type) : '[' + spell_literals(step.values, most_bytes_) + ']';
    if (step.id == operator_id::like || (step.id == operator_id::truncate && step.values.empty()))
      return spell_text(step.text);
    return spell_literals(step.values, most_bytes_);
  }

  std::span<const written_part> parts_;
  int most_depth_;
  std::size_t most_bytes_;
};

// The fewest changes of one byte that turn one name into the other, where case counts for nothing.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  const auto folded = [](char letter) {
    return 'A' <= letter && letter <= 'Z' ? letter - 'A' + 'a' : letter;
  };
  std::vector<std::size_t> distances(b.size() + 1);
  for (std::size_t j = 0; j <= b.size(); ++j) distances[j] = j;
  for (const char letter : a) {
    std::size_t diagonal = distances[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (folded(letter) == folded(b[j - 1]) ? 0 : 1);
      diagonal = distances[j];
      distances[j] = std::min({replaced, distances[j] + 1, distances[j - 1] + 1});
    }
  }
  return distances.back();
}

}  // namespace

std::string spell_text(std::string_view text) { return '"' + printable(text, quoting::text) + '"'; }

std::string spell_literal(const scalar& value) {
  if (value.is_null()) return "None";
  if (value.type.id() == type_id::boolean) return value.as<bool>() ? "True" : "False";
  if (value.type.is_string()) return spell_text(value.as<std::string>());
  if (value.type.is_temporal()) return spell_time_literal(value);
  const std::string shown = spell_scalar(value);
  if (value.type.is_decimal()) return "Decimal(\"" + shown + "\")";
  return value.type.is_float() && !std::isfinite(value.as<double>()) ? "float(\"" + shown + "\")" : shown;
}

std::string spell_whole(std::span<const written_part> parts, int root) {
  return expression_speller(parts, std::numeric_limits<int>::max(), most_spelled_bytes).spell(root);
}

std::string spell_briefly(std::span<const written_part> parts, int root) {
  for (int depth = brief_depth;; --depth) {
    const std::string line = expression_speller(parts, depth, std::size_t{8} * brief_width).spell(root);
    if (depth == 0 || display_width(line) <= brief_width) return cut_to_width(line, brief_width);
  }
}

void refuse_column_name(std::string_view operation, std::string_view name,
                        const std::vector<std::string>& known) {
  const auto brief = [](std::string_view text) { return cut_to_width(spell_text(text), brief_width); };
  const auto distance_to = [&](std::string_view other) {
    return other.empty() ? std::string_view::npos
                         : edit_distance(name.substr(0, brief_width), other.substr(0, brief_width));
  };
  const auto nearest = std::ranges::min_element(known, {}, distance_to);
  const bool has_names = nearest != known.end() && !nearest->empty();
  fail(error_kind::value, operation, "there is no column ", brief(name),
       has_names ? "; the nearest name is " + brief(*nearest) : ", since the table's columns have no names");
}

}  // namespace colwarp::detail
