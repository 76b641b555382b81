/**
 * Writes, reads, verifies and repairs IndexFiles, the derived index from key and time to CommitLog offset. Not part of
 * the public API.
 */
@NullMarked
package io.keelmq.indexfile.internal;

import org.jspecify.annotations.NullMarked;
