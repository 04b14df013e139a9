#include "ir/random/statements.h"

namespace tepui::test {

using namespace ir;

namespace {

constexpr size_t kMaxDepth = 5;
constexpr unsigned kMaxLoopDepth = 2;

class BodyGenerator {
public:
    BodyGenerator(World& world, Function& function, bool needs_everyone)
        : world_(world), dice_(world.dice), b_(exact_builder(*world.program.shader, function)),
          pool_(b_, dice_), statements_(world, b_, pool_), is_entry_(&function == b_.shader.entry),
          budget_(is_entry_ ? dice_.pick({10, 25, 50, 80}) : 12), scopes_{{.has_everyone = needs_everyone}} {}

    void run() {
        // In the entry's second half, invocations may leave for good.
        for (const int half = budget_ / 2; budget_ > 0;) {
            scopes_[0].has_everyone &= !is_entry_ || budget_ > half;
            statement();
            if (has_everyone() && dice_.one_in(6))
                statements_.cooperate();
        }
        observe_since(0);
        leave_function();
    }

private:
    // The function's body, or a construct.
    struct Scope {
        Construct* construct = nullptr;
        // All the invocations of the workgroup run it together, so they may leave it only together.
        bool has_everyone = false;
        std::vector<const Type*> results;
        std::vector<const Type*> carried; // by a loop, after its counter
        Value next_count = nullptr;
    };

    static Builder exact_builder(Shader& shader, Function& function) {
        Builder builder(shader, function);
        builder.exact = true;
        return builder;
    }

    bool has_everyone() const { return scopes_.back().has_everyone; }

    std::vector<const Type*> random_types() {
        std::vector<const Type*> types(dice_.below(3));
        for (const Type*& type : types)
            type = random_vector_type(dice_);
        return types;
    }

    std::vector<Value> values_of(std::span<const Type* const> types, std::vector<Value> values = {}) {
        const bool is_uniform = dice_.one_in(3);
        for (const Type* type : types)
            values.push_back(pool_.get(type, is_uniform));
        return values;
    }

    void observe_since(size_t first) {
        for (size_t index = first; index < pool_.entries.size(); ++index) {
            if (dice_.one_in(2))
                statements_.observe(pool_.entries[index]);
        }
    }

    void leave_function() {
        if (is_entry_)
            statements_.report();
        b_.return_();
    }

    void leave(const Scope& scope, bool continues) {
        if (!scope.construct)
            leave_function();
        else if (continues && scope.next_count)
            b_.continue_(scope.construct, values_of(scope.carried, {scope.next_count}));
        else
            b_.break_(scope.construct, values_of(scope.results));
    }

    // To any scope that may be left from here.
    void jump() {
        size_t target = scopes_.size() - 1;
        while (target > 0 && scopes_[target - 1].has_everyone == has_everyone() &&
               (target == scopes_.size() - 1 || dice_.one_in(2)))
            --target;
        leave(scopes_[target], dice_.one_in(2));
    }

    void region() {
        const size_t visible = pool_.entries.size();
        for (int left = dice_.pick({0, 1, 1, 2, 3, 6}); left > 0 && budget_ > 0; --left)
            statement();
        observe_since(visible);
        if (dice_.one_in(scopes_.back().next_count ? 8 : 3))
            jump();
        else
            leave(scopes_.back(), true);
        pool_.entries.resize(visible);
    }

    void open(Construct* construct, bool has_everyone) {
        scopes_.push_back({construct, has_everyone, random_types()});
        for (const Type* type : scopes_.back().results)
            b_.add_result(construct, type->components, type->bit_size);
    }

    void close() {
        const Scope& scope = scopes_.back();
        b_.end(scope.construct);
        for (Phi* phi : scope.construct->results)
            pool_.add(phi, scope.results[phi->index]->scalar);
        scopes_.pop_back();
    }

    Value word_for_control(bool is_uniform) {
        if (is_uniform)
            return dice_.one_in(3) ? statements_.secretly_uniform_word() : pool_.get_word(true);
        return dice_.one_in(4) ? pool_.get_word() : statements_.scattered_word();
    }

    void branch() {
        const bool is_uniform = dice_.one_in(3);
        Value condition = pool_.make_condition(is_uniform);
        if (dice_.one_in(is_uniform ? 4 : 2)) {
            const Value bits = b_.iand(b_.imm(7), word_for_control(is_uniform));
            condition = b_.ult(bits, b_.imm(1 + dice_.below(7)));
        }
        open(b_.begin_if(condition), has_everyone() && is_uniform && !dice_.one_in(4));
        region();
        b_.begin_else(scopes_.back().construct);
        if (dice_.one_in(2))
            region();
        else
            leave(scopes_.back(), false);
        close();
    }

    void block() {
        open(b_.begin_block(), has_everyone() && dice_.one_in(2));
        region();
        close();
    }

    void loop() {
        const bool is_uniform = dice_.one_in(2);
        const bool keeps_everyone = has_everyone() && is_uniform && !dice_.one_in(3);
        const Value word = dice_.one_in(4) ? b_.imm(dice_.below(4)) : word_for_control(is_uniform);
        const Value trips = b_.ixor(b_.imm(2), b_.iand(word, b_.imm(3)));
        const std::vector<const Type*> carried = random_types();
        Construct* loop = b_.begin_loop(values_of(carried, {b_.imm(0)}));
        const size_t visible = pool_.entries.size();
        open(loop, keeps_everyone);
        scopes_.back().carried = carried;
        scopes_.back().next_count = b_.iadd(loop->header[0], b_.imm(1));
        for (Phi* phi : loop->header)
            pool_.add(phi, phi->index ? carried[phi->index - 1]->scalar : Scalar::Uint,
                      keeps_everyone && phi->index == 0);
        ++loop_depth_;
        // What comes before the test runs at least once. It may not continue, or the loop might not end.
        for (int left = dice_.below(3); left > 0; --left)
            plain_statement();
        Construct* test = b_.begin_if(b_.uge(loop->header[0], trips));
        leave(scopes_.back(), false);
        b_.end(test);
        statement();
        region();
        --loop_depth_;
        pool_.entries.resize(visible);
        close();
    }

    // A terminated invocation is missing from its quad ever after.
    void discard() {
        const bool may_terminate = is_entry_ && !scopes_[0].has_everyone;
        const Value first = pool_.make_condition(false);
        const Value condition = dice_.one_in(4) && !has_everyone()
                                    ? b_.imm_bool(true)
                                    : b_.iand(first, pool_.make_condition(false));
        b_.intrinsic(may_terminate && dice_.one_in(2) ? Op::terminate : Op::demote, {condition});
    }

    void plain_statement() {
        const unsigned roll = dice_.below(32);
        if (roll < 4)
            statements_.load();
        else if (roll < 9)
            statements_.store();
        else if (roll < 10)
            statements_.copy();
        else if (roll < 12)
            statements_.call(has_everyone());
        else if (roll < 13)
            world_.is_compute() && dice_.one_in(2) ? statements_.across_subgroup() : statements_.atomic();
        else if (roll < 15)
            statements_.estimate();
        else if (roll < 18 && has_everyone())
            statements_.cooperate();
        else if (roll == 18 && !world_.is_compute())
            discard();
        else
            pool_.compute();
    }

    void statement() {
        --budget_;
        const unsigned roll = dice_.below(scopes_.size() == 1 ? 24 : 16);
        if (scopes_.size() > kMaxDepth || roll >= 7)
            plain_statement();
        else if (roll == 0)
            block();
        else if (roll < 3 && loop_depth_ < kMaxLoopDepth)
            loop();
        else
            branch();
    }

    World& world_;
    Dice& dice_;
    Builder b_;
    Pool pool_;
    Statements statements_;
    bool is_entry_;
    int budget_; // of statements
    std::vector<Scope> scopes_;
    unsigned loop_depth_ = 0;
};

} // namespace

void generate_body(World& world, Function& function, bool needs_everyone) {
    BodyGenerator(world, function, needs_everyone).run();
}

} // namespace tepui::test
