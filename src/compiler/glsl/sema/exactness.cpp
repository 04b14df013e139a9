// Marks as exact all arithmetic that reaches a precise variable or an invariant output.
#include "compiler/glsl/sema/declarations.h"

namespace tepui::glsl {
namespace {

// An ir::Variable or an ir::Parameter. The order of assignments is ignored, which only marks more.
using Root = const void*;

class Flow {
public:
    explicit Flow(const ir::Shader& shader) : roots_(shader.value_count), is_marked_(shader.value_count) {
        for (const auto& function : shader.functions)
            ir::for_each_instr(function->body, [&](ir::Instr* instr) { record(*function, *instr); });
    }

    void mark(std::vector<Root> roots) {
        std::vector<ir::Value> values;
        while (!roots.empty() || !values.empty()) {
            if (!values.empty()) {
                const ir::Value value = values.back();
                values.pop_back();
                mark_value(*value, values, roots);
                continue;
            }
            const Sources sources = std::exchange(sources_[roots.back()], {});
            roots.pop_back();
            values = sources.values;
            roots.insert(roots.end(), sources.roots.begin(), sources.roots.end());
        }
    }

private:
    struct Sources {
        std::vector<ir::Value> values;
        std::vector<Root> roots;
    };

    Root root(const ir::Instr& user, unsigned source) const { return roots_[user.source(source)->id]; }

    void record(const ir::Function& function, const ir::Instr& instr) {
        if (const ir::Deref* deref = instr.as<ir::Deref>()) {
            roots_[instr.id] = deref->variable   ? Root{deref->variable}
                               : deref->parent() ? root(instr, 0)
                                                 : Root{&function.parameters[deref->index]};
        } else if (instr.op == ir::Op::store_deref) {
            sources_[root(instr, 0)].values.push_back(instr.source(1));
        } else if (instr.op == ir::Op::copy_deref) {
            sources_[root(instr, 0)].roots.push_back(root(instr, 1));
        } else if (const ir::Call* call = instr.as<ir::Call>()) {
            for (unsigned index = 0; index < call->source_count; ++index) {
                sources_[root(instr, index)].roots.push_back(&call->callee->parameters[index]);
                sources_[&call->callee->parameters[index]].roots.push_back(root(instr, index));
            }
        }
    }

    void mark_value(ir::Instr& value, std::vector<ir::Value>& values, std::vector<Root>& roots) {
        if (is_marked_[value.id])
            return;
        is_marked_[value.id] = true;
        value.exact = ir::is_alu(value.op);
        if (value.op == ir::Op::load_deref)
            roots.push_back(root(value, 0));
        for (unsigned index = 0; index < value.source_count; ++index)
            values.push_back(value.source(index));
        if (const ir::Phi* phi = value.as<ir::Phi>()) {
            for (const ir::Jump* jump = phi->construct->first_jump; jump; jump = jump->next_to_target)
                values.push_back(jump->source(phi->index));
        }
    }

    std::vector<Root> roots_; // of each deref, by id
    std::vector<bool> is_marked_;
    std::unordered_map<Root, Sources> sources_;
};

} // namespace

void mark_exact_arithmetic(const Context& c) {
    std::vector<Root> roots;
    for (const Symbol* symbol : c.variables) {
        const bool is_invariant =
            symbol->variable->invariant || (symbol->variable->builtin == ir::Builtin::Position &&
                                            c.language.needs(Workaround::InvariantPosition));
        if (symbol->is_precise || (is_invariant && symbol->storage == Storage::Out))
            roots.push_back(symbol->variable);
    }
    for (const Function* function : c.functions) {
        for (size_t index = 0; index < function->code->parameters.size(); ++index) {
            if (index < function->parameters.size() ? function->parameters[index].is_precise
                                                    : function->is_precise)
                roots.push_back(&function->code->parameters[index]);
        }
    }
    if (!roots.empty())
        Flow(c.shader).mark(std::move(roots));
}

} // namespace tepui::glsl
