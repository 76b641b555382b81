/** Reads the files that people edit, such as settings, users and keys, for the broker and its clients. */
@NullMarked
package io.keelmq.common.internal.file;

import org.jspecify.annotations.NullMarked;
