#pragma once

#include "compiler/ir/builder.h"

#include <unordered_map>

namespace tepui::ir {

// What stands for each original in a copy. Whatever has no entry stands for itself.
struct CloneMap {
    std::vector<Value> values; // by the original's id, grown on demand; also maps constructs, for jumps
    std::unordered_map<const Variable*, Variable*> variables;
    std::unordered_map<const Function*, Function*> functions;
    std::span<const Value> arguments; // if not empty, what each deref_param stands for

    Value get(Value original) const;
    void set(const Instr* original, Value copy);
};

// Copies an instruction, with everything nested in it, to the builder's cursor, and adds it to the map.
// The original may belong to another shader. A deref takes its type and mode from its new variable or parent.
Instr* clone(Builder& builder, const Instr& original, CloneMap& map);

// Copies the locals and body of `original` into the empty function `copy`, which belongs to `shader`.
void clone_body(Shader& shader, Function& copy, const Function& original, CloneMap& map);

std::unique_ptr<Shader> clone(const Shader& original);

} // namespace tepui::ir
