#pragma once

#include "drivers/cpu/sampler/texture.h"

// The image operations, for a view that exists and a sampler if they need one.
namespace tepui::cpu {

Components emit_sample(const Texture& texture);
Components emit_gather(const Texture& texture);
Components emit_query_lod(const Texture& texture);

// Outside the image, loads and atomics read zero and stores do nothing.
Components emit_fetch(const Texture& texture);
void emit_store(const Texture& texture);
Components emit_atomic(const Texture& texture);
Components emit_size(const Texture& texture);

// Any operation, on classes that are found as the code runs.
Components emit_indirect(simd::Builder& b, const ImageRequest& request);

} // namespace tepui::cpu
