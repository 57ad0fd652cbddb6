"""What is measured once two photos are aligned and the warp is known, and the result that holds it."""
