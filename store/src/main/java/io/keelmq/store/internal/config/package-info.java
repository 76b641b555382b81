/** What the store is told at start. */
@NullMarked
package io.keelmq.store.internal.config;

import org.jspecify.annotations.NullMarked;
