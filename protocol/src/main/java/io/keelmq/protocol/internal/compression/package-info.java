/** TODO */
@NullMarked
package io.keelmq.protocol.internal.compression;

import org.jspecify.annotations.NullMarked;
