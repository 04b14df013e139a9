#include "virtual_gpu/vc4/processor.h"

namespace tepui::vc4 {

namespace {

using virtual_gpu::kPoison;

constexpr uint64_t kMostInstructions = 1 << 22;
constexpr size_t kR4 = static_cast<size_t>(Mux::R4), kR5 = static_cast<size_t>(Mux::R5);

template <typename Test>
LaneMask lanes_where(Test test) {
    LaneMask lanes = 0;
    for (unsigned lane = 0; lane < kLanes; ++lane)
        lanes |= test(lane) << lane;
    return lanes;
}

bool yields_float(AddOp op) {
    return op == AddOp::Itof || (reads_floats(op) && op != AddOp::Ftoi);
}

Vector rotate_up(const Vector& vector, unsigned distance) {
    Vector rotated;
    for (unsigned lane = 0; lane < kLanes; ++lane)
        rotated[(lane + distance) % kLanes] = vector[lane];
    return rotated;
}

} // namespace

Processor::Processor(const BoundShader& bound, const virtual_gpu::Memory& memory)
    : bound_(bound), textures_(memory, bound.shader->is_threaded) {}

Vector Processor::read_peripheral(Read source, File) {
    fault("this kind of shader cannot read %s", enumerator_name(kReadNames, address(source)));
}

void Processor::write_peripheral(Write target, File, const Vector&, LaneMask) {
    fault("this kind of shader cannot write %s", enumerator_name(kWriteNames, address(target)));
}

Vector Processor::load_color() {
    fault("this kind of shader cannot read the tile");
}

void Processor::lose_accumulators() {
    accumulators_.fill(splat(kPoison));
    flags_ = {kPoison & kAllLanes, kPoison >> kLanes, kPoison & kAllLanes};
}

void Processor::run(const Vector& payload_a, const Vector& payload_b) {
    files_[0].fill(splat(kPoison));
    files_[1] = files_[0];
    files_[0][kPayloadRegister] = payload_a;
    files_[1][kPayloadRegister] = payload_b;
    lose_accumulators();
    uniform_ = 0;
    has_tile_ = has_unlocked_ = has_switched_last_ = false;

    const std::vector<Instruction>& code = bound_.shader->code;
    uint64_t jump_time = 0, switch_time = 0;
    size_t target = 0;
    for (uint64_t time = 1, index = 0; index < code.size(); ++time) {
        const Instruction& instr = code[index];
        if (instr.signal != Signal::Branch)
            step(instr);
        else if (is_taken(instr.branch.condition))
            jump_time = time + kBranchDelay, target = branch_target(index, instr);
        if (instr.signal == Signal::ThreadSwitch || instr.signal == Signal::LastThreadSwitch)
            switch_time = time + kSwitchDelay;
        if (time == switch_time) {
            lose_accumulators();
            textures_.switch_threads();
        }
        if (time == kMostInstructions)
            fault("a shader hangs the GPU");
        index = time == jump_time ? target : index + 1;
    }
    if (!textures_.is_idle())
        fault("a shader ends before it has loaded all its texels");
    if (bound_.shader->is_threaded && !has_switched_last_)
        fault("a threaded shader ends without its last thread switch");
}

bool Processor::is_taken(BranchCondition condition) const {
    switch (condition) {
    case BranchCondition::AllZero: return flags_.zero == kAllLanes;
    case BranchCondition::AllNotZero: return flags_.zero == 0;
    case BranchCondition::AnyZero: return flags_.zero != 0;
    case BranchCondition::AnyNotZero: return flags_.zero != kAllLanes;
    default: return true;
    }
}

LaneMask Processor::lanes_of(Condition condition) const {
    const LaneMask sets[] = {0, flags_.zero, flags_.negative, flags_.carry};
    const auto code = static_cast<unsigned>(condition);
    return code % 2 ? ~sets[code / 2] : sets[code / 2];
}

uint32_t Processor::next_uniform() {
    return uniform_ < bound_.uniforms.size() ? bound_.uniforms[uniform_++] : kPoison;
}

Vector Processor::read(const Instruction& instr, File file, uint32_t uniform) {
    const uint32_t place = instr.read_address(file);
    if (place < kFileSize)
        return files_[static_cast<size_t>(file)][place];
    if (file == File::B && instr.signal == Signal::SmallImmediate && !instr.rotates())
        return splat(small_immediate_value(instr.read_b));
    if (place == address(Read::Uniform) || place == address(Read::Nothing))
        return splat(place == address(Read::Uniform) ? uniform : kPoison);
    if (place == address(Read::ElementOrQpu) && file == File::A)
        return {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return read_peripheral(Read{place}, file);
}

void Processor::compute_results(const Instruction& instr, Result& sum, Result& product, Flags& flags) {
    const uint32_t uniform = instr.reads(Read::Uniform) ? next_uniform() : 0;
    // Both files reading one FIFO get the same element.
    const Vector a = read(instr, File::A, uniform);
    const bool is_same =
        instr.read_a == instr.read_address(File::B) && (instr.reads(Read::Varying) || instr.reads(Read::Vpm));
    const Vector b = is_same ? a : read(instr, File::B, uniform);
    std::array<const Vector*, 8> inputs = {&accumulators_[0],
                                           &accumulators_[1],
                                           &accumulators_[2],
                                           &accumulators_[3],
                                           &accumulators_[4],
                                           &accumulators_[5],
                                           &a,
                                           &b};
    const auto input = [&](Mux mux) -> const Vector*& { return inputs[static_cast<size_t>(mux)]; };
    Vector unpacked;
    if (instr.unpack != Unpack::None) {
        const Mux source = instr.converts_color ? Mux::R4 : Mux::A;
        const bool wants_float = instr.converts_color ||
                                 (instr.adder_reads(source) && reads_floats(instr.add_op)) ||
                                 (instr.multiplier_reads(source) && instr.mul_op == MulOp::Fmul);
        unpacked = unpack_operand(instr.unpack, wants_float, *input(source));
        input(source) = &unpacked;
    }

    const Vector &left = *input(instr.add_a), &right = *input(instr.add_b);
    if (instr.add_op != AddOp::Nop)
        sum.value = compute(instr.add_op, left, right);
    if (instr.mul_op != MulOp::Nop)
        product.value = compute(instr.mul_op, *input(instr.mul_a), *input(instr.mul_b));
    if (instr.rotates())
        product.value = rotate_up(product.value, instr.read_b - kRotateImmediates);
    if (instr.sets_flags && (instr.add_op == AddOp::Add || instr.add_op == AddOp::Sub))
        flags.carry = lanes_where([&](unsigned lane) {
            return instr.add_op == AddOp::Add ? sum.value[lane] < left[lane] : left[lane] < right[lane];
        });
}

void Processor::write(uint32_t target, File file, const Result& result) {
    if (target == address(Write::Nothing))
        return;
    if (target <= address(Write::R3)) {
        Vector& held = target < kFileSize ? files_[static_cast<size_t>(file)][target]
                                          : accumulators_[target - kFileSize];
        if (result.lanes == kAllLanes && result.bits == ~0u) {
            held = result.value;
            return;
        }
        for (unsigned lane = 0; lane < kLanes; ++lane) {
            const uint32_t bits = result.lanes >> lane & 1 ? result.bits : 0;
            held[lane] = (held[lane] & ~bits) | (result.value[lane] & bits);
        }
        return;
    }
    if (result.bits != ~0u || (result.lanes != kAllLanes && !is_tile(target)))
        fault("a shader writes only some bytes or lanes of %s", enumerator_name(kWriteNames, target));
    const Write port{target};
    if (is_sfu(target))
        accumulators_[kR4] = compute_special(port, result.value);
    else if (is_texture(target))
        textures_.write(port, result.value, textures_.is_direct(port) ? 0 : next_uniform());
    else if (port == Write::UniformsAddress)
        uniform_ = (result.value[0] - kUniformsAddress) / sizeof(uint32_t);
    else
        write_peripheral(port, file, result.value, result.lanes);
}

void Processor::check_scoreboard(const Instruction& instr) {
    if (instr.signal == Signal::ThreadSwitch || instr.signal == Signal::LastThreadSwitch) {
        if (has_tile_ || has_switched_last_)
            fault("a shader switches threads while it holds the scoreboard, or after its last switch");
        has_switched_last_ = instr.signal == Signal::LastThreadSwitch;
    }
    if (instr.uses_tile() && has_unlocked_)
        fault("a shader uses the tile after it has unlocked the scoreboard");
    has_tile_ |= instr.uses_tile();
    has_unlocked_ |= instr.signal == Signal::UnlockScoreboard;
}

void Processor::step(const Instruction& instr) {
    check_scoreboard(instr);
    const Vector initial = splat(instr.has_operands() ? kPoison : instr.immediate);
    Result sum = {initial, lanes_of(instr.add_condition)}, product = {initial, lanes_of(instr.mul_condition)};
    Flags flags = {};
    if (instr.has_operands())
        compute_results(instr, sum, product, flags);

    if (instr.sets_flags) {
        const bool of_sum =
            instr.add_condition != Condition::Never && (instr.add_op != AddOp::Nop || !instr.has_operands());
        const Result& source = of_sum ? sum : product;
        const bool is_float = of_sum ? yields_float(instr.add_op) : instr.mul_op == MulOp::Fmul;
        flags.zero = lanes_where([&](unsigned lane) { return source.value[lane] << is_float == 0; });
        flags.negative = lanes_where([&](unsigned lane) { return source.value[lane] >> 31; }) & ~flags.zero;
        for (LaneMask Flags::*flag : {&Flags::zero, &Flags::negative, &Flags::carry})
            flags_.*flag = (flags_.*flag & ~source.lanes) | (flags.*flag & source.lanes);
    }
    Result &to_a = instr.swaps_files ? product : sum, &to_b = instr.swaps_files ? sum : product;
    if (instr.pack != Pack::None) {
        Result& packed = instr.converts_color ? product : to_a;
        packed.bits = pack_result(instr.pack, instr.converts_color, packed.value);
    }
    write(instr.target(File::A), File::A, to_a);
    write(instr.target(File::B), File::B, to_b);

    if (instr.loads_r4())
        accumulators_[kR4] = instr.signal == Signal::LoadTexel ? textures_.load() : load_color();
    if (next_r5_) {
        accumulators_[kR5] = *next_r5_;
        next_r5_.reset();
    }
}

} // namespace tepui::vc4
