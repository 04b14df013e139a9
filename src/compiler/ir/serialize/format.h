#pragma once

#include <cstdint>
#include <span>

// The bytes are a checksum and then numbers, seven bits to a byte. Types, variables, functions and values are
// numbered as they appear; a type is written out where it is first used.
namespace tepui::ir::serial {

using Checksum = uint64_t;

constexpr uint8_t kMoreBytes = 0x80;
constexpr unsigned kBitsPerByte = 7;

// It also covers the tables that give the numbers their meaning, so that it differs between builds.
Checksum checksum(std::span<const uint8_t> payload);

} // namespace tepui::ir::serial
