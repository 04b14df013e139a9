// Draws, and the groups of state that they run first.

#include "util/bits.h"
#include "virtual_gpu/freedreno/processor.h"

#include <algorithm>

namespace tepui::virtual_gpu::adreno {

void Processor::set_group(const StateGroup& group) {
    if (group.disable_all) {
        groups_ = {};
        return;
    }
    if (!group.disable && (group.run_now || runs_groups_at_once_))
        return run({group.address, group.words}, kDeepestCall);
    StateGroup& known = groups_[group.group];
    // The processor skips a group that it has just run.
    if (group.is_dirty || known.address != group.address || known.words != group.words ||
        known.in_gmem != group.in_gmem || known.in_direct != group.in_direct)
        dirty_groups_ |= 1u << group.group;
    known = group.disable ? StateGroup{} : group;
}

void Processor::run_groups() {
    for (unsigned index : SetBits(std::exchange(dirty_groups_, 0))) {
        if (const StateGroup group = groups_[index]; is_in_gmem_ ? group.in_gmem : group.in_direct)
            run({group.address, group.words}, kDeepestCall);
    }
}

void Processor::draw_one(const DrawCall& call) {
    if (may_run())
        draw(engine_, call);
}

void Processor::draw_directly(Body& body) {
    DrawCall call = {body.take<DrawKind>()};
    const auto counts = body.take<DrawCounts>();
    call.instances = counts.instances;
    call.vertices = counts.vertices;
    if (call.kind.source == IndexSource::Buffer) {
        call.first_index = body.word();
        call.indices = body.take<IndexRange>();
    }
    run_groups();
    draw_one(call);
}

void Processor::draw_indirectly(Body& body) {
    using enum IndirectLayout;
    DrawCall call = {body.take<DrawKind>()};
    auto [layout, parameters, count] = body.take<IndirectDraws>();
    const bool is_indexed = layout == Indexed || layout == CountedIndexed;
    if (is_indexed)
        call.indices = body.take<IndexRange>();
    const uint64_t commands = body.address();
    if (layout >= Counted)
        count = std::min(count, memory_.read<uint32_t>(body.address(), "a count of draws"));
    const uint64_t stride = body.word();
    run_groups();
    for (uint32_t index = 0; index < count; ++index) {
        const auto word = [&](uint64_t place) {
            return memory_.read<uint32_t>(commands + index * stride + 4 * place, "an indirect draw");
        };
        call.vertices = word(0);
        call.instances = word(1);
        call.first_index = is_indexed ? word(2) : 0;
        const uint32_t values[] = {index, word(2 + is_indexed), word(3 + is_indexed), 0};
        engine_.write(reg::kFirstVertex.address, std::span(values).subspan(1, 2));
        if (parameters && parameters < kConstantWords / 4)
            std::ranges::copy(values, engine_.stage(ShaderStage::Vertex).constants.begin() + 4l * parameters);
        draw_one(call);
    }
}

void Processor::draw_captured(Body& body) {
    const auto kind = body.take<DrawKind>();
    const auto command = body.take<CapturedDrawCommand>();
    const uint32_t end = memory_.read<uint32_t>(command.counter, "a counter of capture");
    run_groups();
    if (command.stride && end > command.offset)
        draw_one({kind, command.instances, (end - command.offset) / command.stride});
}

} // namespace tepui::virtual_gpu::adreno
