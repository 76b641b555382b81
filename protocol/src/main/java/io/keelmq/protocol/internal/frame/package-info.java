/** Frames and their two header encodings. */
@NullMarked
package io.keelmq.protocol.internal.frame;

import org.jspecify.annotations.NullMarked;
