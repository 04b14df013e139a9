// The built-in functions that work across a subgroup.
#include "compiler/ir/subgroups.h"

#include "compiler/glsl/builtins/function_table.h"

namespace tepui::glsl {
namespace {

using ir::Value;
namespace subgroup = ir::subgroup;

template <Value (*kFunction)(ir::Builder&, Value)>
Value across(BuiltinCall& call) {
    return kFunction(call.b, call[0]);
}

Value all_equal(BuiltinCall& call) {
    return subgroup::all_equal(call.b, call[0], false);
}

Value read(BuiltinCall& call) {
    return subgroup::read(call.b, call[0], call[1]);
}

constexpr Availability kArbVotes{0, 0, {ARB_shader_group_vote}};
constexpr Availability kExtVotes{0, 0, {EXT_shader_group_vote}};

constexpr FunctionRow kRows[] = {
    {"anyInvocation", "bool(bool)", "b", {460}, across<subgroup::any>},
    {"allInvocations", "bool(bool)", "b", {460}, across<subgroup::all>},
    {"allInvocationsEqual", "bool(bool)", "b", {460}, all_equal},
    {"anyInvocationARB", "bool(bool)", "b", kArbVotes, across<subgroup::any>},
    {"allInvocationsARB", "bool(bool)", "b", kArbVotes, across<subgroup::all>},
    {"allInvocationsEqualARB", "bool(bool)", "b", kArbVotes, all_equal},
    {"anyInvocationEXT", "bool(bool)", "b", kExtVotes, across<subgroup::any>},
    {"allInvocationsEXT", "bool(bool)", "b", kExtVotes, across<subgroup::all>},
    {"allInvocationsEqualEXT", "bool(bool)", "b", kExtVotes, all_equal},
    {"ballotARB", "uint64_t(bool)", "b", kBallots, across<subgroup::ballot>},
    {"readInvocationARB", "T(T, uint)", "fiu", kBallots, read},
    {"readFirstInvocationARB", "T(T)", "fiu", kBallots, across<subgroup::read_first>},
};

} // namespace

std::span<const FunctionRow> subgroup_functions() {
    return kRows;
}

} // namespace tepui::glsl
