/** Sends, from the frame to the answer. */
@NullMarked
package io.keelmq.broker.internal.send;

import org.jspecify.annotations.NullMarked;
