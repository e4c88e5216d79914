#pragma once

namespace asofx::detail {

/// Calls call(context, i) for each i below `count`, in the current arena, and waits for them all.
/// `call` must not throw.
void spawn_and_wait(int count, void (*call)(void* context, int index), void* context);

}  // namespace asofx::detail
