/** What several parts of the store share: its paths, its health, its counters, and progress reports. */
@NullMarked
package io.keelmq.store.internal.support;

import org.jspecify.annotations.NullMarked;
