#include "util/arena.h"

#include <algorithm>

namespace tepui {

namespace {

constexpr size_t kSmallestBlock = size_t{8} << 10;
constexpr size_t kLargestBlock = size_t{256} << 10;

} // namespace

struct Arena::Block {
    Block* next;
    size_t size;
};

Arena::~Arena() {
    while (first_)
        operator delete(std::exchange(first_, first_->next));
}

void Arena::reset() {
    current_ = nullptr;
    next_ = end_ = 0;
    bytes_used_ = 0;
}

void* Arena::allocate_in_next_block(size_t size, size_t alignment) {
    const size_t needed = sizeof(Block) + size + alignment;
    Block*& link = current_ ? current_->next : first_;
    if (!link || link->size < needed) {
        const size_t block_size = std::max(needed, std::clamp(bytes_used_, kSmallestBlock, kLargestBlock));
        Block* fresh = new (operator new(block_size)) Block{link ? link->next : nullptr, block_size};
        operator delete(std::exchange(link, fresh));
    }
    current_ = link;
    bytes_used_ += current_->size;
    next_ = reinterpret_cast<uintptr_t>(current_ + 1);
    end_ = reinterpret_cast<uintptr_t>(current_) + current_->size;
    return allocate(size, alignment);
}

} // namespace tepui
