#pragma once

#include <cstddef>
#include <cstdint>

// The front end refuses input past these, naming the limit. docs/glsl.md lists them.
namespace tepui::glsl {

constexpr size_t kMaxSourceBytes = size_t{16} << 20;
constexpr size_t kMaxTokenLength = 1 << 15;
constexpr size_t kMaxEsTokenLength = 1024;
constexpr size_t kMaxTokens = size_t{1} << 22;
constexpr size_t kMaxExpandedTokens = size_t{1} << 21; // made or moved by macros, in the whole shader
constexpr unsigned kMaxNesting = 256;                  // of statements, expressions and macro arguments
constexpr unsigned kMaxIncludes = 1 << 12;
constexpr unsigned kMaxTypeNesting = 32;        // of structures and arrays
constexpr uint32_t kMaxStructFields = 1u << 14; // with those of nested structures
constexpr uint32_t kMaxArrayLength = 1u << 27;
constexpr uint32_t kMaxVariableScalars = 1u << 20; // outside buffer blocks
constexpr size_t kMaxConstantScalars = size_t{1} << 22;
constexpr unsigned kMaxParameters = 256;
constexpr unsigned kMaxOverloads = 1024;
constexpr uint32_t kMaxInstructions = 1u << 21;

} // namespace tepui::glsl
