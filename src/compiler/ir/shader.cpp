#include "compiler/ir/shader.h"

namespace tepui::ir {

namespace {

Variable* append(std::vector<std::unique_ptr<Variable>>& list, Mode mode, const Type* type,
                 std::string name) {
    list.push_back(std::make_unique<Variable>(Variable{.name = std::move(name), .type = type, .mode = mode}));
    return list.back().get();
}

} // namespace

Variable* Function::add_local(const Type* type, std::string local_name) {
    return append(locals, Mode::function_temp, type, std::move(local_name));
}

Variable* Shader::add_variable(Mode mode, const Type* type, std::string name) {
    return append(variables, mode, type, std::move(name));
}

Function* Shader::add_function(std::string name) {
    functions.push_back(std::make_unique<Function>());
    functions.back()->name = std::move(name);
    return functions.back().get();
}

Variable* Shader::find_builtin(Mode mode, Builtin builtin) const {
    for (const auto& variable : variables) {
        if (variable->mode == mode && variable->builtin == builtin)
            return variable.get();
    }
    return nullptr;
}

std::string_view stage_name(Stage stage) {
    static constexpr std::string_view kNames[kStageCount] = {"vertex",   "tess_control", "tess_evaluation",
                                                             "geometry", "fragment",     "compute"};
    return kNames[static_cast<unsigned>(stage)];
}

} // namespace tepui::ir
