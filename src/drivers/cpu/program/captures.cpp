#include "drivers/cpu/program/captures.h"

#include "compiler/ir/rewrite.h"
#include "compiler/pass_table.h"
#include "util/bits.h"

#include <algorithm>

namespace tepui::cpu {

namespace {

// Words are counted from the start of location 0.
uint32_t first_word(const ir::Capture& capture) {
    return capture.location * ir::kMaxComponents + capture.component;
}

} // namespace

void store_captured_outputs(ir::Shader& shader) {
    if (shader.captures.empty())
        return;
    compiler::run_pass(shader, compiler::pass::lower_outputs);
    ir::rewrite_instrs(shader, [&](ir::Builder& b, ir::Instr* instr) {
        if (instr->op != ir::Op::store_output)
            return false;
        ir::Immediates output = instr->as<ir::Intrinsic>()->imm;
        const uint32_t word = output.location * ir::kMaxComponents + output.component;
        const auto has_word = [word](const ir::Capture& capture) {
            return word - first_word(capture) < capture.count;
        };
        if (std::ranges::none_of(shader.captures, has_word))
            return false;
        output.location += kCapturedLocations;
        ir::build_before(b, instr).intrinsic(ir::Op::store_output, {instr->source(0)}, output);
        return true;
    });
}

CapturePlan::CapturePlan(const ir::Shader& shader, const compiler::ShaderUsage& usage,
                         const VertexFormat& format) {
    for (const ir::Capture& capture : shader.captures) {
        if (capture.buffer >= buffers.size())
            continue;
        Buffer& buffer = buffers[capture.buffer];
        if (buffer.stride == 0)
            buffer = {capture.stride, capture.stream};
        for (uint32_t index = 0; index < capture.count; ++index) {
            const uint32_t location = kCapturedLocations + (first_word(capture) + index) / ir::kMaxComponents;
            const uint32_t component = (first_word(capture) + index) % ir::kMaxComponents;
            const uint64_t to = uint64_t{capture.offset} + index * kWordBytes;
            if (!(usage.output_mask(location) >> component & 1) || to + kWordBytes > buffer.stride)
                continue;
            const uint32_t from =
                (slot_of(format.captured_locations, location) * ir::kMaxComponents + component) * kWordBytes;
            Copy* last = buffer.copies.empty() ? nullptr : &buffer.copies.back();
            if (last && last->from + last->bytes == from && last->to + last->bytes == to)
                last->bytes += kWordBytes;
            else
                buffer.copies.push_back({from, static_cast<uint32_t>(to), kWordBytes});
        }
    }
}

} // namespace tepui::cpu
