#include "drivers/lima/compiler/compile.h"

#include "compiler/ir/rewrite.h"
#include "compiler/lower/clip_distances.h"
#include "compiler/opt/varyings.h"
#include "compiler/pass_table.h"
#include "compiler/pipeline.h"
#include "drivers/lima/compiler/fragment/program.h"
#include "drivers/lima/compiler/lowering.h"
#include "drivers/lima/compiler/vertex/program.h"
#include "drivers/lima/hardware.h"
#include "util/bits.h"
#include "util/log.h"
#include "util/options.h"

namespace tepui::lima {

using namespace ir;
namespace pass = compiler::pass;

namespace {

template <typename Visitor>
void for_each_varying(const Shader& shader, Op op, Visitor&& visit) {
    for_each_instr(shader, [&](Instr* instr) {
        if (instr->op == op && instr->as<Intrinsic>()->imm.location < kGenericLocations)
            visit(instr, instr->as<Intrinsic>()->imm);
    });
}

// Components stay where the linker put them, since the fragment processor loads them as vectors.
uint32_t compact_varyings(Shader& vertex, Shader& fragment) {
    std::array<uint8_t, kGenericLocations> read_lanes{};
    uint64_t read = 0;
    for_each_varying(fragment, Op::load_input, [&](Instr*, const Immediates& imm) {
        read_lanes[imm.location] |= 1 << imm.component;
        read |= uint64_t{1} << imm.location;
    });
    const auto renumber = [&](Instr* access, Immediates& imm) {
        if (read_lanes[imm.location] >> imm.component & 1)
            imm.location = std::popcount(read & low_bits(imm.location));
        else
            access->remove();
    };
    for_each_varying(vertex, Op::store_output, renumber);
    for_each_varying(fragment, Op::load_input, renumber);
    return std::popcount(read);
}

// After this there are only floats, and only arithmetic that the stage's processor has.
void lower_numbers(Shader& shader) {
    compiler::run_pass(shader, pass::lower_integers);
    compiler::optimize(shader);
    expand_arithmetic(shader);
    for (const compiler::Pass* step :
         {&pass::lower_booleans, &pass::fold_constants, &pass::number_values, &pass::remove_dead_code})
        compiler::run_pass(shader, *step);
    compiler::dump(shader, "as lima's back end gets it");
}

template <typename Code>
Code dumped(Code code) {
    if (debug(Debug::Code))
        log_message("%s", disassemble(code).c_str());
    return code;
}

FragmentCode compile_move(fragment::Operation move) {
    fragment::Program program;
    program.outputs = {program.add_variable({kMaxComponents, true, false})};
    move.destination = program.outputs[0];
    program.blocks = {{{move}}};
    FragmentCode code;
    fragment::encode(fragment::allocate(program), program, code);
    return code;
}

} // namespace

void refuse(const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    std::string reason = vstrprintf(format, arguments);
    va_end(arguments);
    throw Unsupported{std::move(reason)};
}

void refuse_operation(const Instr& instr) {
    refuse("the shader needs the operation %s, which the Mali-400 lacks",
           std::string(info(instr.op).name).c_str());
}

Varyings link(Shader& vertex, Shader& fragment) {
    for (Shader* shader : {&vertex, &fragment})
        compiler::lower_for_backend(
            *shader,
            {.scalar = shader == &vertex, .fuse_fma = false, .scratch = false, .wide_multiply = false});
    expand_sign_bits(vertex);
    expand_sign_bits(fragment);
    if (compiler::propagate_varyings(vertex, fragment))
        compiler::optimize(fragment);
    compact_varyings(vertex, fragment);
    compiler::lower_clip_distances(vertex, fragment);
    const uint32_t count = compact_varyings(vertex, fragment);
    if (count > kMaxVaryings)
        refuse("the shaders need %u varying vectors, and the Mali-400 has %u", count, kMaxVaryings);
    uint32_t flat = 0;
    for_each_varying(fragment, Op::load_input, [&](Instr*, const Immediates& imm) {
        flat |= (imm.interpolation == Interpolation::Flat) << imm.location;
    });
    return {count, flat};
}

VertexCode compile_vertex(Shader& shader, Varyings varyings) {
    compiler::run_pass(shader, pass::remove_dead_code);
    transform_position(shader);
    select_among_constants(shader);
    lower_numbers(shader);
    VertexCode code{.varying_count = varyings.count, .flat_varyings = varyings.flat};
    vertex::schedule(vertex::select_operations(shader, code), code);
    return dumped(std::move(code));
}

FragmentCode compile_fragment(Shader& shader, std::span<const compiler::TextureState> textures,
                              bool has_logic_op) {
    FragmentCode code;
    compiler::lower_texture_state(shader, textures);
    scale_pixel_coordinates_first(shader);
    transform_window_inputs(shader);
    if (has_logic_op)
        apply_logic_op(shader);
    code.uniforms = tabulate_indexed_constants(shader);
    lower_numbers(shader);
    fragment::Program program = fragment::select_operations(shader, code);
    fragment::simplify(program);
    fragment::encode(fragment::allocate(program), program, code);
    return dumped(std::move(code));
}

FragmentCode texel_shader() {
    return compile_move({.operands = {fragment::Operand{fragment::Operand::Texel, kMaxComponents}},
                         .varying = LoadVarying{.width = VaryingWidth::Two, .offset_register = kNoRegister},
                         .sample = SampleTexture{}});
}

FragmentCode white_shader() {
    fragment::Operand white{fragment::Operand::Words, kMaxComponents};
    white.words.fill(Word::literal(1));
    return compile_move({.operands = {white}});
}

} // namespace tepui::lima
