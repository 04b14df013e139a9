// Atomic counters, and the buffers that they lie in.

#include "linker/link_error.h"
#include "linker/uniforms.h"

#include <algorithm>

namespace tepui::linker {

namespace {

uint64_t end_of(const SharedVariable& counter) {
    return counter.layout.counter_offset + uint64_t{element_count(*counter.variable->type)} * kWordBytes;
}

void check_overlaps(std::span<SharedVariable* const> by_offset) {
    for (size_t index = 1; index < by_offset.size(); ++index) {
        const SharedVariable& earlier = *by_offset[index - 1];
        if (std::cmp_less(by_offset[index]->layout.counter_offset, end_of(earlier))) {
            fail("atomic counters '%s' and '%s' overlap", earlier.variable->name.c_str(),
                 by_offset[index]->variable->name.c_str());
        }
    }
}

void add_counter(SharedVariable& shared, Resource& buffer, UniformTables& tables) {
    shared.first_slots[{}] = buffer.storage;
    buffer.size = end_of(shared);
    const Part whole = shared.whole();
    buffer.stages |= whole.stages();
    for_each_leaf(whole, false, [&](const Part& leaf) {
        Resource counter = describe_leaf(leaf);
        counter.buffer = tables.program.list(Interface::CounterBuffer).size();
        counter.offset = shared.layout.counter_offset + leaf.scalar * kWordBytes;
        counter.array_stride = counter.is_array ? kWordBytes : 0;
        tables.count(whole.stages(), [&](StageUsage& usage) { usage.counters += counter.count; });
        buffer.members.push_back(add_resource(tables.program.list(Interface::Uniform), std::move(counter)));
    });
}

} // namespace

void list_counters(std::span<SharedVariable> variables, UniformTables& tables) {
    constexpr ir::ResourceKind kKind = ir::ResourceKind::StorageBuffer;
    std::map<uint32_t, std::vector<SharedVariable*>> by_binding;
    for (SharedVariable& shared : variables) {
        if (shared.is_counter())
            by_binding[shared.variable->binding].push_back(&shared);
    }
    for (auto& [binding, counters] : by_binding) {
        std::ranges::stable_sort(counters, {},
                                 [](const auto* counter) { return counter->layout.counter_offset; });
        check_overlaps(counters);
        std::erase_if(counters, [](const SharedVariable* counter) { return counter->uses.empty(); });
        if (counters.empty())
            continue;
        Resource buffer = {.written = true, .storage = tables.add_slots(kKind, 1, *counters[0]->variable)};
        tables.bind_slot(kKind, buffer.storage, *counters[0]->variable, 0,
                         tables.limits.language.atomic_counter_bindings);
        check_limit("program", end_of(*counters.back()), "bytes of a counter buffer",
                    tables.limits.language.atomic_counter_buffer_size);
        for (SharedVariable* counter : counters)
            add_counter(*counter, buffer, tables);
        tables.count(buffer.stages, [](StageUsage& usage) { ++usage.counter_buffers; });
        tables.program.list(Interface::CounterBuffer).push_back(std::move(buffer));
    }
}

} // namespace tepui::linker
