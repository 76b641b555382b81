/** Sends, from the frame to the answer. */
@NullMarked
package io.keelmq.core.internal.send;

import org.jspecify.annotations.NullMarked;
