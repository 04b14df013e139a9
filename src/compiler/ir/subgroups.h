#pragma once

#include "compiler/ir/builder.h"

// The operations across a subgroup that GLSL and SPIR-V share, built on the IR's four. Values may be vectors,
// and booleans. A *mask* has 64 bits, one for each invocation.
namespace tepui::ir::subgroup {

Value size(Builder& b);
Value invocation(Builder& b);

// Of the invocations whose number stands in this relation to the caller's.
enum class Relation : uint8_t { Equal, GreaterOrEqual, Greater, LessOrEqual, Less };
Value relative_mask(Builder& b, Relation relation);

Value ballot(Builder& b, Value condition);
Value elect(Builder& b);
Value any(Builder& b, Value condition);
Value all(Builder& b, Value condition);
Value all_equal(Builder& b, Value value, bool is_float);

// Between a mask and the four words that the APIs keep one in. Bits past the subgroup's size are dropped.
Value to_words(Builder& b, Value mask);
Value from_words(Builder& b, Value words);
Value has_bit(Builder& b, Value mask, Value index);

Value read(Builder& b, Value value, Value from);
Value read_first(Builder& b, Value value);
Value shuffle_xor(Builder& b, Value value, Value bits);
Value shuffle_up(Builder& b, Value value, Value distance);
Value shuffle_down(Builder& b, Value value, Value distance);
// Within clusters of a size that is a power of two.
Value rotate(Builder& b, Value value, Value distance, Value cluster_size);
Value quad_broadcast(Builder& b, Value value, Value corner);

// A cluster size of 0 stands for the whole subgroup.
Value reduce(Builder& b, ReduceOp op, Value value, uint32_t cluster_size = 0);
Value exclusive_scan(Builder& b, ReduceOp op, Value value);
Value inclusive_scan(Builder& b, ReduceOp op, Value value);

} // namespace tepui::ir::subgroup
