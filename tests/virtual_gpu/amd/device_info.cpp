#include "virtual_gpu/amd/device_info.h"

#include <amdgpu_drm.h>
#include <cerrno>

namespace tepui::amd {

namespace {

constexpr uint32_t kAddressConfigRegister = 0x263e, kAddressConfig = 0x444;
constexpr uint32_t kArraysPerEngine = 2, kUnitsPerArray = 10;
constexpr drm_amdgpu_heap_info kHeap{kMemoryBytes / 2, kMemoryBytes / 2, 0, kMemoryBytes / 4};

drm_amdgpu_info_device device() {
    drm_amdgpu_info_device info{.device_id = kPciDevice.device,
                                .chip_rev = 1,
                                .external_rev = 0x29,
                                .pci_rev = kPciDevice.revision,
                                .family = AMDGPU_FAMILY_NV,
                                .num_shader_engines = kEngineCount,
                                .num_shader_arrays_per_engine = kArraysPerEngine,
                                .gpu_counter_freq = 100'000,
                                .max_engine_clock = 2'250'000,
                                .max_memory_clock = 1'000'000,
                                .cu_active_number = kEngineCount * kArraysPerEngine * kUnitsPerArray,
                                .enabled_rb_pipes_mask = low_bits(kBackendCount),
                                .num_rb_pipes = kBackendCount,
                                .num_hw_gfx_contexts = 8,
                                .virtual_address_offset = 2 << 20,
                                .virtual_address_max = uint64_t{1} << 47,
                                .virtual_address_alignment = virtual_gpu::kPageSize,
                                .pte_fragment_size = 2 << 20,
                                .gart_page_size = virtual_gpu::kPageSize,
                                .vram_type = AMDGPU_VRAM_TYPE_GDDR6,
                                .vram_bit_width = 256,
                                .gc_double_offchip_lds_buf = 1,
                                .wave_front_size = 32,
                                .num_shader_visible_vgprs = 1024,
                                .num_cu_per_sh = kUnitsPerArray,
                                .num_tcc_blocks = 16,
                                .gs_vgt_table_depth = 32,
                                .gs_prim_buffer_depth = 1792,
                                .max_gs_waves_per_vgt = 32,
                                .high_va_offset = ~uint64_t{0} << 47,
                                .high_va_max = ~uint64_t{0} << 21};
    for (auto& arrays : info.cu_bitmap)
        std::fill_n(arrays, kArraysPerEngine, low_bits(kUnitsPerArray));
    return info;
}

drm_amdgpu_info_firmware firmware(uint32_t type) {
    switch (type) {
    case AMDGPU_INFO_FW_GFX_ME: return {64, 42};
    case AMDGPU_INFO_FW_GFX_PFP: return {95, 42};
    case AMDGPU_INFO_FW_GFX_MEC: return {104, 42};
    default: return {};
    }
}

} // namespace

void report_info(const drm_amdgpu_info& request, const Hardware& hardware, virtual_gpu::Caller& caller) {
    const auto give = [&](const auto& value) {
        caller.write(request.return_pointer, &value, std::min<size_t>(sizeof(value), request.return_size));
    };
    // Only the graphics ring is offered.
    const bool is_graphics = request.query_hw_ip.type == AMDGPU_HW_IP_GFX;
    switch (request.query) {
    case AMDGPU_INFO_ACCEL_WORKING: return give(1);
    case AMDGPU_INFO_DEV_INFO: return give(device());
    case AMDGPU_INFO_FW_VERSION: return give(firmware(request.query_fw.fw_type));
    case AMDGPU_INFO_HW_IP_COUNT: return give(uint32_t{is_graphics});
    case AMDGPU_INFO_HW_IP_INFO:
        return give(is_graphics ? drm_amdgpu_info_hw_ip{10, 0, 0, 32, 32, 1, 0xa0300}
                                : drm_amdgpu_info_hw_ip{});
    case AMDGPU_INFO_MEMORY: return give(drm_amdgpu_memory_info{kHeap, kHeap, kHeap});
    case AMDGPU_INFO_VRAM_GTT:
        return give(
            drm_amdgpu_info_vram_gtt{kHeap.total_heap_size, kHeap.total_heap_size, kHeap.total_heap_size});
    case AMDGPU_INFO_VRAM_USAGE:
    case AMDGPU_INFO_VIS_VRAM_USAGE:
    case AMDGPU_INFO_GTT_USAGE:
    case AMDGPU_INFO_NUM_EVICTIONS: return give(uint64_t{0});
    case AMDGPU_INFO_TIMESTAMP: return give(hardware.clock);
    case AMDGPU_INFO_READ_MMR_REG:
        return give(request.read_mmr_reg.dword_offset == kAddressConfigRegister ? kAddressConfig : 0);
    default: throw virtual_gpu::Refusal{EINVAL};
    }
}

} // namespace tepui::amd
