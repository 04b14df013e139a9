#include "drivers/cpu/shader/coroutine.h"

namespace tepui::cpu::translation {

Coroutine::Coroutine(simd::Builder& b, unsigned cut_count, Value states, Value vector, unsigned vector_count)
    : b_(b), saved_state_(states, 0, vector, kWordBytes),
      vector_offset_(b.s_mul(vector, b.scalar(b.lanes() * kWordBytes))), vector_count_(vector_count),
      state_(b.variable(b.load_scalar(saved_state_, kWordBytes, simd::Load::Ordered))),
      is_waiting_(b.variable(simd::Type::Scalar)), dispatcher_(b.block(simd::Builder::BlockKind::LoopHeader)),
      exit_(b.block()), entries_(cut_count + 2) {
    for (simd::Block& entry : entries_)
        entry = b.block();
    b.enter(dispatcher_);
    dispatch(b.get(state_), 0, entries_.size());
    b.enter(entries_.front());
}

// A binary search among `count` states.
void Coroutine::dispatch(Value state, unsigned first, unsigned count) {
    if (count == 1)
        return b_.jump(entries_[first]);
    const unsigned half = count / 2;
    const simd::Block lower = b_.block();
    const simd::Block upper = b_.block();
    b_.branch(b_.s_ult(state, b_.scalar(first + half)), lower, upper);
    b_.enter(lower);
    dispatch(state, first, half);
    b_.enter(upper);
    dispatch(state, first + half, count - half);
}

unsigned Coroutine::cut() {
    b_.enter(entries_[++cuts_made_]);
    return cuts_made_;
}

void Coroutine::restart(unsigned cut) {
    b_.set(state_, b_.scalar(cut));
    b_.jump(dispatcher_);
}

void Coroutine::stop(unsigned state, bool is_waiting) {
    b_.store_scalar(saved_state_, kWordBytes, b_.scalar(state));
    b_.set(is_waiting_, b_.scalar(is_waiting));
    b_.jump(exit_);
}

void Coroutine::yield() {
    stop(cuts_made_ + 1, true);
    cut();
}

Value Coroutine::finish() {
    // The last entry is the end. Any before it that are left belong to unreachable code.
    while (cuts_made_ + 1 < entries_.size())
        cut();
    stop(cuts_made_, false);
    b_.close_loop(dispatcher_);
    b_.enter(exit_);
    return b_.get(is_waiting_);
}

simd::Address Coroutine::allocate() {
    return {b_.frame(vector_count_ * b_.lanes() * kWordBytes), 0, vector_offset_};
}

Cell::Cell(simd::Builder& b, Lanes initial, Coroutine* coroutine)
    : b_(&b), type_(b.type(initial.low)), is_wide_(initial.high) {
    const auto allocate = [&] {
        return coroutine ? Word{.address = coroutine->allocate()} : Word{b.variable(type_)};
    };
    low_ = allocate();
    if (is_wide_)
        high_ = allocate();
    set(initial);
}

Value Cell::read(const Word& word) const {
    if (!word.address.base)
        return b_->get(word.variable);
    const Value vector = b_->load(word.address, simd::Load::Ordered);
    return type_ == simd::Type::Mask ? b_->sign_mask(vector) : vector;
}

void Cell::write(const Word& word, Value value) const {
    if (word.address.base)
        b_->store(word.address, type_ == simd::Type::Mask ? b_->mask_to_vector(value) : value);
    else
        b_->set(word.variable, value);
}

Lanes Cell::get() const {
    return {read(low_), is_wide_ ? read(high_) : Value()};
}

void Cell::set(Lanes lanes) const {
    write(low_, lanes.low);
    if (is_wide_)
        write(high_, lanes.high);
}

} // namespace tepui::cpu::translation
