/** Looking messages up by key and by id. */
@NullMarked
package io.keelmq.broker.internal.query;

import org.jspecify.annotations.NullMarked;
