// The GPU has no MMU, so the kernel accepts a shader only if it can tell which uniform holds each address.

#include "util/log.h"
#include "virtual_gpu/host/fault.h"
#include "virtual_gpu/vc4/shader.h"

#include <set>
#include <utility>

namespace tepui::vc4 {

namespace {

using virtual_gpu::fault;
using virtual_gpu::Usage;

void note_place(Usage& usage, const char* verb, std::span<const BitEnumerator> names, File file,
                uint32_t place) {
    const char* name = enumerator_name(names, place);
    if (place >= kFileSize && !name)
        fault("a shader %s the unknown address %u", verb, place);
    if (name) {
        const bool differs = std::string_view(name).find("Or") != std::string_view::npos;
        usage.note(strprintf("Shader %s %s%s", verb, name, !differs ? "" : file == File::A ? ".A" : ".B"));
    }
}

Instruction decode(uint64_t word, Usage& usage) {
    const Instruction instr(word);
    if (instr.signal == Signal::Branch) {
        usage.note(Branch::kLayout, &word);
        return instr;
    }
    usage.note(Control::kLayout, &word, Operation::kBits);
    if (instr.has_operands())
        usage.note(Operation::kLayout, &word);
    else if (instr.unpack != Unpack::None)
        fault("a shader loads an immediate of an unknown kind");
    for (File file : {File::A, File::B}) {
        note_place(usage, "reads", kReadNames, file, instr.read_address(file));
        note_place(usage, "writes", kWriteNames, file, instr.target(file));
    }
    const char* unit = instr.converts_color ? "colour" : "file A";
    if (instr.pack != Pack::None)
        usage.note(strprintf("Shader packs %s %s", unit, kPackNames[static_cast<int>(instr.pack)].name));
    if (instr.unpack != Unpack::None)
        usage.note(
            strprintf("Shader unpacks %s %s", unit, kUnpackNames[static_cast<int>(instr.unpack)].name));
    if (instr.rotates())
        usage.note(strprintf("Shader rotates by %u", instr.read_b - kRotateImmediates));
    return instr;
}

std::vector<Instruction> decode_until_end(std::span<const uint64_t> words, Usage& usage) {
    std::vector<Instruction> code;
    for (uint64_t word : words) {
        code.push_back(decode(word, usage));
        if (code.size() > kEndDelay && code[code.size() - 1 - kEndDelay].signal == Signal::End)
            return code;
    }
    fault("a shader does not end inside its buffer");
}

std::set<size_t> find_block_starts(const std::vector<Instruction>& code) {
    std::set<size_t> starts;
    size_t after_delay = 0;
    for (size_t index = 0; index < code.size(); ++index) {
        if (code[index].signal != Signal::Branch)
            continue;
        if (index < after_delay)
            fault("instruction %zu branches in the delay slots of a branch", index);
        after_delay = index + 1 + kBranchDelay;
        const size_t target = branch_target(index, code[index]);
        if (code[index].branch.offset % sizeof(uint64_t) ||
            std::max(target, after_delay) >= code.size() - kEndDelay)
            fault("instruction %zu branches to no instruction of the shader", index);
        starts.insert({target, after_delay});
    }
    return starts;
}

// What is known of a register, since the start of the block.
struct Fact {
    std::optional<uint32_t> immediate;
    bool is_not_negative = false;
    std::optional<uint32_t> bounding_uniform; // it lies between 0 and this uniform
};

class Validator {
public:
    explicit Validator(Shader& shader) : shader_(shader) {}

    void run() {
        const std::set<size_t> block_starts = find_block_starts(shader_.code);
        for (; index_ < shader_.code.size(); ++index_) {
            if (block_starts.contains(index_))
                start_block();
            if (shader_.is_threaded && index_ == switch_end_)
                accumulators_ = {};
            visit(shader_.code[index_]);
        }
        if (shader_.is_threaded && uses_upper_half_)
            fault("a threaded shader uses the upper half of a register file");
        // The loop's first block may still reset the stream.
        if (has_looped_)
            shader_.address_uniforms.push_back(shader_.uniform_count++);
    }

private:
    void require(bool holds, const char* rule) const {
        if (!holds)
            fault("instruction %zu %s", index_, rule);
    }

    void start_block() {
        require(lookup_writes_ == 0, "starts a block in the middle of a texture lookup");
        files_ = {};
        accumulators_ = {};
        knows_stream_ = false;
    }

    uint32_t take_uniform() {
        require(knows_stream_, "reads a uniform before its block has reset the stream");
        return shader_.uniform_count++;
    }

    Fact first_operand(const Instruction& instr) const {
        if (instr.add_a <= Mux::R3)
            return accumulators_[static_cast<size_t>(instr.add_a)];
        const File file = instr.add_a == Mux::A ? File::A : File::B;
        const uint32_t place = instr.read_address(file);
        return instr.add_a >= Mux::A && place < kFileSize ? files_[static_cast<size_t>(file)][place] : Fact();
    }

    static bool second_is_uniform(const Instruction& instr) {
        return instr.add_b >= Mux::A &&
               instr.read_address(instr.add_b == Mux::A ? File::A : File::B) == address(Read::Uniform);
    }

    static bool adds_uniform(const Instruction& instr, Write target) {
        return instr.add_target == address(target) && instr.add_op == AddOp::Add && second_is_uniform(instr);
    }

    void write_lookup(const Instruction& instr) {
        require(instr.count_writes(is_texture) == 1, "writes to the texture unit twice");
        require(lookup_writes_ < kMostLookupWrites, "is a fifth write of a texture lookup");
        if (instr.writes(Write::TextureS) && lookup_writes_ == 0) {
            require(adds_uniform(instr, Write::TextureS) && first_operand(instr).bounding_uniform,
                    "reads memory at other than a clamped offset plus a uniform");
            lookup_ = {true, {shader_.uniform_count, first_operand(instr).bounding_uniform}};
        } else {
            require(!instr.reads(Read::Uniform), "reads a uniform while it sets up a texture");
            lookup_.parameters[lookup_writes_++] = take_uniform();
        }
        if (instr.writes(Write::TextureS)) {
            shader_.lookups.push_back(std::exchange(lookup_, {}));
            lookup_writes_ = 0;
        }
    }

    void reset_stream(const Instruction& instr) {
        require(adds_uniform(instr, Write::UniformsAddress) && !instr.swaps_files &&
                    instr.signal == Signal::None && instr.add_condition == Condition::Always &&
                    (instr.pack == Pack::None || instr.converts_color),
                "resets the stream by other than a plain sum of an immediate and a uniform");
        require(first_operand(instr).immediate == (shader_.uniform_count + 1) * sizeof(uint32_t),
                "resets the stream to other than the next uniform");
        shader_.address_uniforms.push_back(shader_.uniform_count);
        knows_stream_ = true;
        has_looped_ = false;
    }

    Fact result_of(const Instruction& instr, bool is_mul) const {
        Fact fact;
        if ((is_mul ? instr.mul_condition : instr.add_condition) != Condition::Always)
            return fact;
        if (instr.signal == Signal::LoadImmediate && instr.pack == Pack::None)
            fact.immediate = instr.immediate;
        if (is_mul)
            return fact;
        fact.is_not_negative = instr.add_op == AddOp::Max && instr.signal == Signal::SmallImmediate &&
                               instr.read_b == 0 && instr.adder_reads(Mux::B);
        if (instr.add_op == AddOp::Min && first_operand(instr).is_not_negative && second_is_uniform(instr))
            fact.bounding_uniform = shader_.uniform_count;
        return fact;
    }

    void track_registers(const Instruction& instr) {
        const Fact results[] = {result_of(instr, instr.swaps_files), result_of(instr, !instr.swaps_files)};
        for (File file : {File::A, File::B}) {
            const uint32_t target = instr.target(file);
            const auto side = static_cast<size_t>(file);
            if (target < kFileSize)
                files_[side][target] = results[side];
            else if (target <= address(Write::R3))
                accumulators_[target - address(Write::R0)] = results[side];
            for (uint32_t place : {target, instr.read_address(file)})
                uses_upper_half_ |= place >= kFileSize / 2 && place < kFileSize;
        }
    }

    void visit(const Instruction& instr) {
        const bool switches =
            instr.signal == Signal::ThreadSwitch || instr.signal == Signal::LastThreadSwitch;
        require(index_ >= switch_end_ || (!switches && instr.signal != Signal::Branch),
                "switches or branches in the delay slots of a thread switch");
        if (switches) {
            shader_.is_threaded = true;
            switch_end_ = index_ + 1 + kSwitchDelay;
        }
        has_looped_ |= instr.branch.offset < 0;
        if (instr.count_writes(is_texture))
            write_lookup(instr);
        if (instr.writes(Write::UniformsAddress))
            reset_stream(instr);
        track_registers(instr);
        if (instr.reads(Read::Uniform))
            take_uniform();
    }

    Shader& shader_;
    size_t index_ = 0, switch_end_ = 0;
    std::array<std::array<Fact, kFileSize>, 2> files_;
    std::array<Fact, kAccumulators> accumulators_;
    Lookup lookup_;
    unsigned lookup_writes_ = 0;
    bool knows_stream_ = true, has_looped_ = false, uses_upper_half_ = false;
};

} // namespace

Shader validate_shader(std::span<const uint64_t> words, Usage& usage) {
    Shader shader = {decode_until_end(words, usage)};
    Validator(shader).run();
    return shader;
}

} // namespace tepui::vc4
