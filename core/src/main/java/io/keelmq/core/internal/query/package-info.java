/** Finds stored messages by key and by offset id. */
@NullMarked
package io.keelmq.core.internal.query;

import org.jspecify.annotations.NullMarked;
