/** Recovers a store at startup, after a clean stop, a crash, damage, or a run of RocketMQ. */
@NullMarked
package io.keelmq.store.internal.recovery;

import org.jspecify.annotations.NullMarked;
