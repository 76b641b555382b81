/** The POP consumer. */
@NullMarked
package io.keelmq.client.internal.pop;

import org.jspecify.annotations.NullMarked;
