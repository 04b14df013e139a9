// The compute queue.

#include "util/bits.h"
#include "virtual_gpu/v3d/thread.h"

#include <list>

namespace tepui::virtual_gpu::videocore6 {
namespace {

constexpr uint32_t kLargestWorkgroup = 256, kLargestSupergroup = 16;

class ComputeThread final : public Thread {
public:
    ComputeThread(Machine& gpu, const Shader& shader, bool can_wait)
        : Thread(gpu, shader), can_wait_(can_wait) {}

private:
    Lanes execute_for_stage(Opcode opcode, const Lanes& a, const Lanes& b) override {
        return opcode == Opcode::BarrierIndex || opcode == Opcode::Coverage
                   ? Lanes{}
                   : Thread::execute_for_stage(opcode, a, b);
    }

    void reach_barrier() override {
        if (!can_wait_)
            fault("a supergroup that has a barrier needs more threads than there are");
        waits_at_barrier = true;
    }

    const bool can_wait_;
};

// The threads take turns between barriers, the last first, so that a missing barrier shows.
void run_together(std::list<ComputeThread>& threads) {
    for (bool has_ended = false; !has_ended;) {
        has_ended = threads.back().run();
        for (auto thread = std::next(threads.rbegin()); thread != threads.rend(); ++thread) {
            if (thread->run() != has_ended)
                fault("some of a supergroup's threads wait at a barrier that the others never reach");
        }
    }
}

} // namespace

void run_dispatch(Machine& machine, const Dispatch& dispatch) {
    const Shader shader = load_shader(machine, {dispatch.has_four_threads, dispatch.never_switches,
                                                dispatch.propagates_nans, dispatch.code, dispatch.uniforms});
    const uint32_t size = dispatch.workgroup_size ? dispatch.workgroup_size : kLargestWorkgroup;
    const uint64_t packed =
        dispatch.workgroups_in_supergroup ? dispatch.workgroups_in_supergroup : kLargestSupergroup;
    const uint64_t workgroups = uint64_t{dispatch.count_x} * dispatch.count_y * dispatch.count_z;
    const uint64_t batches = divide_up(packed * size, kLanes);
    if (!workgroups || dispatch.batches_in_supergroup != batches ||
        dispatch.batches != workgroups / packed * batches + divide_up(workgroups % packed * size, kLanes))
        fault("a dispatch's batches are not those of its workgroups");
    const bool can_wait = batches <= kQpus * (dispatch.has_four_threads ? 4 : 2);
    for (uint64_t first = 0; first < workgroups; first += packed) {
        std::list<ComputeThread> threads;
        for (uint32_t item = 0; item < std::min(packed, workgroups - first) * size; ++item) {
            const uint32_t lane = item % kLanes, place = item / size;
            const uint64_t group = first + place;
            ComputeThread& thread = lane ? threads.back() : threads.emplace_back(machine, shader, can_wait);
            const uint32_t x = dispatch.first_x + group % dispatch.count_x,
                           y = dispatch.first_y + group / dispatch.count_x % dispatch.count_y,
                           z = dispatch.first_z + group / dispatch.count_x / dispatch.count_y;
            thread.coverage[lane] = 1;
            thread.registers[kWorkgroupRegister][lane] = x | y << 16;
            thread.registers[kInvocationRegister][lane] =
                z | place << 16 | item % size << (32 - invocation_bits(size));
        }
        run_together(threads);
    }
}

} // namespace tepui::virtual_gpu::videocore6
