/** Withdrawing timer messages. */
@NullMarked
package io.keelmq.broker.internal.timer;

import org.jspecify.annotations.NullMarked;
