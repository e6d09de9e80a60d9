/**
 * Java twins of allocate.mini (its mode 0) and binary_trees.mini. The first argument names the
 * program, and the rest are that program's own. Objects are padded to Mini's 32 bytes.
 */
public final class Bench {
  static final class Item {
    Item link;
    long value;
    long padding;
  }

  static final class Node {
    Node left, right;
    long padding;
  }

  static final class Worker extends Thread {
    final int count;
    long result = 1;

    Worker(int count) { this.count = count; }

    static void fill(Item[] ring, int count) {
      for (int i = 0; i < count; i++) {
        Item item = new Item();
        item.value = i;
        ring[i & 1023] = item;
      }
    }

    @Override
    public void run() {
      Item[] ring = new Item[1024];
      fill(ring, count);
      for (Item item : ring)
        if (item != null)
          result += item.value;
    }
  }

  static void allocate(int threads, int count) throws InterruptedException {
    Worker[] workers = new Worker[threads];
    for (int i = 0; i < threads; i++)
      workers[i] = new Worker(count);
    long check = 0, start = System.nanoTime();
    for (Worker worker : workers)
      worker.start();
    for (Worker worker : workers) {
      worker.join();
      check += worker.result;
    }
    report(check, start);
  }

  static Node make(int depth) {
    Node node = new Node();
    if (depth > 0) {
      node.left = make(depth - 1);
      node.right = make(depth - 1);
    }
    return node;
  }

  static int count(Node node) {
    return node.left == null ? 1 : 1 + count(node.left) + count(node.right);
  }

  static void binaryTrees(int maxDepth) {
    long start = System.nanoTime();
    long check = count(make(maxDepth + 1));
    Node kept = make(maxDepth);
    for (int depth = 4; depth <= maxDepth; depth += 2)
      for (int i = 1 << (maxDepth - depth + 4); i > 0; i--)
        check += count(make(depth));
    report(check + count(kept), start);
  }

  static void report(long check, long start) {
    long microseconds = (System.nanoTime() - start) / 1000;
    System.out.println("check=" + check + " us=" + microseconds);
  }

  public static void main(String[] arguments) throws InterruptedException {
    if (arguments[0].equals("allocate"))
      allocate(Integer.parseInt(arguments[2]), Integer.parseInt(arguments[3]));
    else
      binaryTrees(Integer.parseInt(arguments[1]));
  }
}
