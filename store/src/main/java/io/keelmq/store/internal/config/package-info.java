/** Holds the settings that a store is opened with. */
@NullMarked
package io.keelmq.store.internal.config;

import org.jspecify.annotations.NullMarked;
