/** Compresses and decompresses message bodies, in the formats that RocketMQ's clients use. */
@NullMarked
package io.keelmq.common.internal.compression;

import org.jspecify.annotations.NullMarked;
