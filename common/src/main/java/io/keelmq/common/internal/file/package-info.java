/** Files that people write, for the broker and its clients alike. */
@NullMarked
package io.keelmq.common.internal.file;

import org.jspecify.annotations.NullMarked;
