/** Files that people write, for the broker and its clients alike. */
@NullMarked
package io.keelmq.protocol.internal.file;

import org.jspecify.annotations.NullMarked;
