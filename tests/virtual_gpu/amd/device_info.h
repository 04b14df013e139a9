#pragma once

#include "virtual_gpu/amd/engine.h"
#include "virtual_gpu/host/kernel.h"

struct drm_amdgpu_info;

namespace tepui::amd {

// A Radeon RX 6900 XT, with less memory.
constexpr virtual_gpu::PciDevice kPciDevice{0x1002, 0x73bf, 0xc0};
constexpr uint32_t kMemoryBytes = 3u << 30;

void report_info(const drm_amdgpu_info& request, const Hardware& hardware, virtual_gpu::Caller& caller);

} // namespace tepui::amd
