#include "drivers/cpu/fragment/resolve.h"

#include "drivers/cpu/job.h"
#include "drivers/cpu/texel/codec.h"
#include "util/fork.h"

#include <map>
#include <mutex>
#include <tuple>

namespace tepui::cpu {

using simd::Value;

namespace {

Components average(simd::Builder& b, Format format, unsigned samples, Value offset) {
    const Value planes = job_pointer(b, offsetof(ResolveJob, from));
    const auto sample_color = [&](unsigned sample) {
        Words words;
        for (unsigned word = 0; word < word_count(describe(format)); ++word)
            words[word] =
                b.load({planes, (word * samples + sample) * kPlaneBytes, offset}, simd::Load::Constant);
        return unpack_texel(b, format, words);
    };
    if (describe(format).is_integer())
        return sample_color(0);

    Components sum{b.imm(0), b.imm(0), b.imm(0), b.imm(0)};
    for (unsigned sample = 0; sample < samples; ++sample) {
        const Components color = sample_color(sample);
        for (unsigned channel = 0; channel < sum.size(); ++channel)
            sum[channel] =
                b.fma(color[channel], b.imm_float(1.0f / static_cast<float>(samples)), sum[channel]);
    }
    return sum;
}

Ref<Routine> generate(Format to, Format from, unsigned samples) {
    simd::Builder b(vector_lanes());
    const simd::Variable next = b.variable(b.scalar(0));
    b.do_while([&] {
        const Value offset = b.get(next);
        const Words words = pack_texel(b, to, average(b, from, samples, offset));
        for (unsigned word = 0; word < word_count(describe(to)); ++word)
            b.store({job_pointer(b, offsetof(ResolveJob, to)), word * kPlaneBytes, offset}, words[word]);
        b.set(next, b.s_add(offset, b.scalar(b.quads() * kQuadBytes)));
        return b.s_ult(b.get(next), job_scalar(b, offsetof(ResolveJob, bytes)));
    });
    return compile_routine(b, "resolve " + std::string(describe(from).name));
}

} // namespace

const Routine& resolve_routine(Format to, Format from, unsigned samples) {
    static constinit ProcessMutex mutex(ForkRank::Cache);
    static auto* const routines = new std::map<std::tuple<Format, Format, unsigned>, Ref<Routine>>;
    const std::lock_guard lock(mutex);
    Ref<Routine>& routine = (*routines)[{to, from, samples}];
    if (!routine)
        routine = generate(to, from, samples);
    return *routine;
}

} // namespace tepui::cpu
