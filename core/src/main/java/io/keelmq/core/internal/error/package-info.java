/** The statuses and the exception with which the core refuses a request, independent of any protocol. */
@NullMarked
package io.keelmq.core.internal.error;

import org.jspecify.annotations.NullMarked;
