package io.keelmq.store.internal.delivery;

/** The memory for one pop's response. Messages are leased only once it is reserved, so the response cannot be refused. */
public interface ResponseBudget {
    ResponseBudget UNLIMITED = new ResponseBudget() {
        @Override
        public int availableBytes() {
            return Integer.MAX_VALUE;
        }

        @Override
        public boolean tryReserve(int bytes) {
            return true;
        }
    };

    /** How much more could be reserved now. */
    int availableBytes();

    boolean tryReserve(int bytes);
}
