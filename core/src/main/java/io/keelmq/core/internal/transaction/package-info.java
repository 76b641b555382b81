/** Commits and rolls back transactional messages. */
@NullMarked
package io.keelmq.core.internal.transaction;

import org.jspecify.annotations.NullMarked;
