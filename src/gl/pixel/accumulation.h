#pragma once

// Every surface has an accumulation buffer, which is floats on the host and is made at its first use.
namespace tepui::gl {

class Context;

// Zero for a framebuffer object.
unsigned accumulation_bits(const Context& context);
void clear_accumulation(Context& context);

} // namespace tepui::gl
