// A Mali-400 with two fragment processors, behind the ioctls of Linux's lima driver.

#include "virtual_gpu/host/kernel.h"
#include "virtual_gpu/lima/jobs.h"

#include <algorithm>
#include <cerrno>

namespace tepui::virtual_gpu {
namespace mali {

const BitLayout& JobContext::identify(std::span<const BitLayout* const> family,
                                      std::span<const uint8_t> bytes) const {
    const BitLayout* layout = find_layout(family, bytes);
    if (!layout)
        fault("the command 0x%08x 0x%08x is unknown", read_bits(bytes.data(), 0, 32),
              read_bits(bytes.data(), 32, 32));
    usage.note(*layout, bytes.data());
    return *layout;
}

namespace {

constexpr uint32_t kFirstHeapSize = 8 * kPageSize;

using BuiltLists = std::map<uint32_t, PolygonLists>;

class SubmittedJob : public Job {
public:
    SubmittedJob(kernel::Pipe pipe, std::vector<uint8_t> frame, const std::vector<Ref<Buffer>>& written,
                 Usage& usage, BuiltLists& built)
        : pipe_(pipe), frame_(std::move(frame)), writable_(written), usage_(usage), built_(built) {}

    void run(const Memory& memory) override {
        Usage fields;
        execute({memory, writable_, fields, usage_});
        for (const std::string& feature : fields.features())
            usage_.note(shared_feature(feature));
    }

private:
    void execute(const JobContext& job) {
        if (pipe_ == kernel::Pipe::Fragment)
            return run_fragment_job(job, *reinterpret_cast<const kernel::FragmentRegisters*>(frame_.data()),
                                    built_);
        const auto frame = job.usage.decode<GeometryFrame>(frame_.data());
        PolygonLists lists =
            build_polygon_lists(job, frame, run_vertex_commands(job, frame.vertex_start, frame.vertex_end));
        const uint32_t first_block = lists.blocks[0];
        built_[first_block] = std::move(lists);
    }

    kernel::Pipe pipe_;
    std::vector<uint8_t> frame_;
    Memory writable_;
    Usage& usage_;
    BuiltLists& built_;
};

class Mali400 : public Model {
public:
    explicit Mali400(Kernel& host) : kernel_(host) {}

    void ioctl(unsigned number, void* argument) override {
        switch (static_cast<kernel::Command>(number)) {
        case kernel::Command::GetParameter:
            return get_parameter(*static_cast<kernel::GetParameter*>(argument));
        case kernel::Command::CreateBuffer:
            return create_buffer(*static_cast<kernel::CreateBuffer*>(argument));
        case kernel::Command::BufferInfo: return describe_buffer(*static_cast<kernel::BufferInfo*>(argument));
        case kernel::Command::Submit: return submit(*static_cast<kernel::Submit*>(argument));
        case kernel::Command::WaitBuffer: return wait(*static_cast<kernel::WaitBuffer*>(argument));
        case kernel::Command::CreateContext:
            contexts_.insert(static_cast<kernel::Context*>(argument)->id = next_context_++);
            return;
        case kernel::Command::FreeContext:
            check_context(static_cast<kernel::Context*>(argument)->id);
            contexts_.erase(static_cast<kernel::Context*>(argument)->id);
            return;
        }
        fault("lima has no ioctl %u", number);
    }

private:
    static void get_parameter(kernel::GetParameter& request) {
        if (request.parameter == kernel::Parameter::Gpu)
            request.value = kernel::kMali400;
        else if (request.parameter == kernel::Parameter::FragmentProcessors)
            request.value = kFragmentProcessors;
        else
            fault("parameter %u is unknown", static_cast<unsigned>(request.parameter));
    }

    void create_buffer(kernel::CreateBuffer& request) {
        if (request.flags & ~kernel::kHeapBuffer || request.padding)
            fault("a buffer object has unknown flags");
        request.handle =
            kernel_.create_buffer(request.flags ? std::min(request.size, kFirstHeapSize) : request.size);
    }

    void describe_buffer(kernel::BufferInfo& request) const {
        request.address = kernel_.buffer(request.handle)->address;
        request.map_offset = kernel_.map_offset(request.handle);
    }

    void wait(const kernel::WaitBuffer& request) {
        kernel_.wait(kernel_.buffer(request.handle)->last_job, request.deadline_ns == 0, EBUSY);
    }

    void check_context(uint32_t id) const {
        if (!contexts_.contains(id))
            fault("there is no context %u", id);
    }

    void submit(const kernel::Submit& request) {
        check_context(request.context);
        const size_t frame_size = request.pipe == kernel::Pipe::Geometry ? GeometryFrame::kBytes
                                                                         : sizeof(kernel::FragmentRegisters);
        if (request.pipe > kernel::Pipe::Fragment || request.flags || request.frame_size != frame_size)
            fault("a submit has an unknown pipe or flags, or a frame of the wrong size");
        std::vector<Ref<Buffer>> listed, written;
        for (auto entry :
             kernel_.caller.read_array<kernel::SubmitBuffer>(request.buffers, request.buffer_count)) {
            const Ref<Buffer> buffer = kernel_.buffer(entry.handle);
            if (std::find(listed.begin(), listed.end(), buffer) != listed.end())
                fault("a submit lists buffer object %u twice", entry.handle);
            listed.push_back(buffer);
            if (entry.access & kernel::kWrite)
                written.push_back(buffer);
        }
        for (uint32_t sync_object : request.waits)
            kernel_.depend_on(sync_object);
        auto job = std::make_unique<SubmittedJob>(
            request.pipe, kernel_.caller.read_array<uint8_t>(request.frame, frame_size), written,
            kernel_.usage, built_);
        kernel_.signal_after(request.signals, kernel_.queue(std::move(job), listed));
    }

    Kernel& kernel_;
    std::set<uint32_t> contexts_;
    uint32_t next_context_ = 0;
    BuiltLists built_;
};

std::unique_ptr<Model> create_model(Kernel& host) {
    return std::make_unique<Mali400>(host);
}

} // namespace
} // namespace mali

extern const Gpu lima_gpu = {"lima", "lima", 1, 1, "arm,mali-400", mali::create_model};

} // namespace tepui::virtual_gpu
