/** Encodes, decodes and signs the frames of the remoting protocol, in both header encodings. */
@NullMarked
package io.keelmq.protocol.internal.frame;

import org.jspecify.annotations.NullMarked;
