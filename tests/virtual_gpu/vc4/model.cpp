// VideoCore IV 2.1 behind the vc4 kernel driver, without multisampling, ETC1 or performance counters.

#include "virtual_gpu/vc4/frame.h"

#include <cerrno>
#include <vc4_drm.h>

namespace tepui::vc4 {

namespace {

using namespace virtual_gpu;

// "V3D" and version 2; then revision 1, with three slices of four QPUs.
constexpr uint64_t kIdentity[] = {0x02443356, 0xc1102431};

class RenderJob final : public Job {
public:
    RenderJob(Frame frame, Usage& usage) : frame_(std::move(frame)), usage_(usage) {}
    void run(const Memory& memory) override { render(frame_, memory, usage_); }

private:
    Frame frame_;
    Usage& usage_;
};

uint64_t parameter(uint32_t which) {
    switch (which) {
    case DRM_VC4_PARAM_V3D_IDENT0:
    case DRM_VC4_PARAM_V3D_IDENT1: return kIdentity[which];
    case DRM_VC4_PARAM_SUPPORTS_BRANCHES:
    case DRM_VC4_PARAM_SUPPORTS_THREADED_FS: return 1;
    default: return 0;
    }
}

class Vc4Model final : public Model {
public:
    explicit Vc4Model(Kernel& kernel) : kernel_(kernel) {}

    void ioctl(unsigned number, void* argument) override {
        switch (number) {
        case DRM_VC4_SUBMIT_CL: return serve(*static_cast<drm_vc4_submit_cl*>(argument));
        case DRM_VC4_WAIT_SEQNO: return serve(*static_cast<drm_vc4_wait_seqno*>(argument));
        case DRM_VC4_WAIT_BO: return serve(*static_cast<drm_vc4_wait_bo*>(argument));
        case DRM_VC4_CREATE_BO: return serve(*static_cast<drm_vc4_create_bo*>(argument));
        case DRM_VC4_MMAP_BO: return serve(*static_cast<drm_vc4_mmap_bo*>(argument));
        case DRM_VC4_CREATE_SHADER_BO: return serve(*static_cast<drm_vc4_create_shader_bo*>(argument));
        case DRM_VC4_GET_PARAM: return serve(*static_cast<drm_vc4_get_param*>(argument));
        case DRM_VC4_LABEL_BO: return;
        case DRM_VC4_GET_TILING:
        case DRM_VC4_SET_TILING: throw Refusal{EINVAL};
        default: fault("vc4's ioctl 0x%x is unknown", number);
        }
    }

private:
    void serve(drm_vc4_get_param& request) { request.value = parameter(request.param); }
    void serve(drm_vc4_create_bo& request) { request.handle = kernel_.create_buffer(request.size); }
    void serve(drm_vc4_mmap_bo& request) { request.offset = kernel_.map_offset(request.handle); }
    void serve(drm_vc4_wait_seqno& request) { kernel_.wait(request.seqno, !request.timeout_ns, ETIME); }
    void serve(drm_vc4_wait_bo& request) {
        kernel_.wait(kernel_.buffer(request.handle)->last_job, !request.timeout_ns, ETIME);
    }

    void serve(drm_vc4_create_shader_bo& request) {
        if (request.size % sizeof(uint64_t) || request.flags || request.pad)
            fault("a shader is not whole instructions, or has unknown flags");
        const auto words = kernel_.caller.read_array<uint64_t>(request.data, request.size / sizeof(uint64_t));
        auto shader = std::make_shared<Shader>(validate_shader(words, kernel_.usage));
        check_hazards(*shader);
        request.handle = kernel_.create_buffer(request.size);
        std::memcpy(kernel_.buffer(request.handle)->bytes.data(), words.data(), request.size);
        kernel_.buffer(request.handle)->is_read_only = true;
        shaders_[request.handle] = std::move(shader);
    }

    void serve(drm_vc4_submit_cl& request) {
        BufferList list;
        std::vector<Ref<Buffer>> buffers;
        for (uint32_t handle :
             kernel_.caller.read_array<uint32_t>(request.bo_handles, request.bo_handle_count)) {
            buffers.push_back(kernel_.buffer(handle));
            const auto found = shaders_.find(handle);
            list.entries.push_back({buffers.back(), found == shaders_.end() ? nullptr : found->second});
            if (const Shader* shader = list.entries.back().shader.get())
                kernel_.usage.note_shader(buffers.back()->bytes, shader->code.size());
        }
        auto job = std::make_unique<RenderJob>(validate_submit(request, list, kernel_), kernel_.usage);
        kernel_.depend_on(request.in_sync);
        request.seqno = kernel_.queue(std::move(job), buffers);
        kernel_.signal_after(request.out_sync, request.seqno);
    }

    Kernel& kernel_;
    std::map<uint32_t, std::shared_ptr<const Shader>> shaders_; // by handle, which is never used again
};

std::unique_ptr<Model> create_model(Kernel& kernel) {
    return std::make_unique<Vc4Model>(kernel);
}

} // namespace

} // namespace tepui::vc4

namespace tepui::virtual_gpu {

extern const Gpu vc4_gpu = {"vc4", "vc4", 0, 0, "brcm,bcm2835-vc4", vc4::create_model};

} // namespace tepui::virtual_gpu
