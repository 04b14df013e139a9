#pragma once

#include "compiler/arb/program.h"
#include "compiler/arb/tokens.h"

// The names that start with `vertex`, `fragment`, `result`, `state` or `program`, and constants.
namespace tepui::arb {

using Stages = Flags<ir::Stage>;
constexpr Stages kVertex = ir::Stage::Vertex;
constexpr Stages kFragment = ir::Stage::Fragment;
constexpr Stages kBoth = kVertex | kFragment;

struct BindingContext {
    Tokens& tokens;
    const Program& program;
    const Limits& limits;
};

// The file of a binding that starts with this token, if one can.
std::optional<File> file_of_binding(const Token& first, ir::Stage stage);

// Several only for the rows of a matrix or a range of parameters, and only if `allow_several`.
std::vector<Binding> parse_binding(const BindingContext& context, File file, bool allow_several);

// The generic attribute that an attribute shares its place with, if any.
std::optional<uint32_t> aliased_attribute(const Binding& attribute);

} // namespace tepui::arb
