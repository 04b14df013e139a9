#include "util/bits.h"
#include "virtual_gpu/intel/thread.h"

namespace tepui::intel::model {

namespace {

constexpr unsigned kGroupWords[] = {1, 6, 7}; // of the first register
constexpr unsigned kMostThreads = 56, kSmallestSharedMemory = 512;

class Workgroups final : public Environment {
public:
    Workgroups(const Machine& gpu, const Dispatch& dispatch)
        : Environment(gpu), dispatch_(dispatch),
          descriptor_(gpu.dynamic<ComputeDescriptor>(gpu.get<ComputeDescriptors>().offset)),
          program_(load_program(gpu, descriptor_.code)) {
        const auto front_end = machine.get<ComputeFrontEnd>();
        bindings = descriptor_.bindings;
        samplers = descriptor_.samplers;
        scratch = front_end.scratch;
        scratch_size = front_end.scratch_size;
        if (descriptor_.threads != dispatch.threads || dispatch.threads > kMostThreads)
            fault("a workgroup's threads are too many, or not its descriptor's");
        if (descriptor_.shared_size &&
            !from_word<CachePartition>(machine.reg(Register::CachePartition)).has_shared_memory)
            fault("the cache has no partition for shared memory");
        const unsigned registers =
            descriptor_.uniform_registers + dispatch.threads * descriptor_.thread_registers;
        if (!registers)
            return;
        const auto loaded = machine.get<ComputeConstants>();
        if (registers > front_end.constant_registers || registers * kRegisterBytes > loaded.bytes)
            fault("a workgroup's constants exceed their space");
        for (unsigned word = 0; word < registers * kRegisterWords; ++word)
            all_constants_.push_back(machine.memory.read<uint32_t>(
                machine.dynamic_address(loaded.offset + word * sizeof(uint32_t)), "constants"));
    }

    void run(const std::array<uint32_t, 3>& group) {
        shared_memory.assign(descriptor_.shared_size ? kSmallestSharedMemory << descriptor_.shared_size : 0,
                             kPoison & 0xff);
        std::vector<std::unique_ptr<Thread>> threads;
        for (unsigned number = 0; number < dispatch_.threads; ++number)
            threads.push_back(start(number, group));
        // The last goes first, since nothing orders them.
        for (size_t ended = 0; ended != threads.size();) {
            for (size_t number = threads.size(); number--;)
                ended += threads[number]->run();
            if (ended && ended != threads.size())
                fault("some threads wait at a barrier that others never reach");
        }
    }

    void send(const Request& request) override {
        if (request.unit == Unit::Spawner)
            return machine.usage.note(EndCompute::kLayout, &request.lengths.control);
        if (request.unit != Unit::Gateway)
            return Environment::send(request);
        machine.usage.note(BarrierMessage::kLayout, &request.lengths.control);
        if (!descriptor_.has_barrier || request.word(kOptionsWord) != kBarrierId)
            fault("a barrier is not enabled, or its message lacks its number");
    }

private:
    static constexpr uint32_t kBarrierId = 5 << 24;

    std::unique_ptr<Thread> start(unsigned number, const std::array<uint32_t, 3>& group) {
        const uint32_t all = low_bits(8 << static_cast<unsigned>(dispatch_.lanes));
        const uint32_t mask = number + 1 == dispatch_.threads ? all & dispatch_.last_thread_mask : all;
        auto thread = std::make_unique<Thread>(*this, *program_, mask & dispatch_.last_row_mask, number);
        machine.count(Register::ComputeInvocations, std::popcount(mask));
        for (unsigned axis = 0; axis < 3; ++axis)
            thread->payload(0)[kGroupWords[axis]] = group[axis];
        thread->payload(0)[kOptionsWord] = kBarrierId;
        const unsigned uniform = descriptor_.uniform_registers, own = descriptor_.thread_registers;
        uint32_t* next =
            std::copy_n(all_constants_.data(), uniform * kRegisterWords, thread->payload(1, uniform + own));
        std::copy_n(all_constants_.data() + (uniform + number * own) * kRegisterWords, own * kRegisterWords,
                    next);
        return thread;
    }

    const Dispatch dispatch_;
    const ComputeDescriptor descriptor_;
    const std::shared_ptr<const Program> program_;
    std::vector<uint32_t> all_constants_;
};

} // namespace

void run_dispatch(const Machine& machine, Dispatch dispatch) {
    if (dispatch.from_registers) {
        dispatch.end_x = machine.reg(Register::DispatchX);
        dispatch.end_y = machine.reg(Register::DispatchY);
        dispatch.end_z = machine.reg(Register::DispatchZ);
    }
    Workgroups workgroups(machine, dispatch);
    for (uint32_t z = dispatch.first_z; z < dispatch.end_z; ++z) {
        for (uint32_t y = dispatch.first_y; y < dispatch.end_y; ++y) {
            for (uint32_t x = dispatch.first_x; x < dispatch.end_x; ++x)
                workgroups.run({x, y, z});
        }
    }
}

} // namespace tepui::intel::model
