#pragma once

#include "drivers/cpu/command/commands.h"

// Turns the interface's attachments and clear values into surfaces and bits.
namespace tepui::cpu {

void describe_pass(const hal::PassDesc& desc, PassCommand& pass);
TileClear describe_clear(const hal::Clear& clear, const PassCommand& pass);
// Makes a clear of the whole pass part of its load operations.
void clear_on_load(const TileClear& clear, PassCommand& pass);
void discard_on_store(const hal::AttachmentMask& discarded, PassCommand& pass);

} // namespace tepui::cpu
