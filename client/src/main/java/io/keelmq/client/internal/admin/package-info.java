/** Administering topics. */
@NullMarked
package io.keelmq.client.internal.admin;

import org.jspecify.annotations.NullMarked;
