/** One queue's dense entries: written, read, checked and repaired. Not part of the public API. */
@NullMarked
package io.keelmq.consumequeue.internal;

import org.jspecify.annotations.NullMarked;
