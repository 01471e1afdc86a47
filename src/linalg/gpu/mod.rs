//! The GPU's backend. Blocks stay on the device, and so does the sparse matrix if it fits beside them.

mod bands;
mod dense;
mod gram;
mod projector;
mod sparse;

use std::borrow::Cow;
use std::cell::RefCell;
use std::rc::Rc;

use faer::{Mat, MatRef};

use super::backend::Backend;
use super::operator::{Direction, Outer};
use super::{Block, Operator};
use crate::Result;
use crate::compute::gpu::{Gpu, if_it_fits};
use crate::compute::simd::LANES;
use crate::linalg::SparseRows;
use crate::message::field;
use bands::Bands;
use dense::{DenseProducts, Layout, Scaled};
use gram::Axes;
pub(super) use projector::GpuProjector;
use sparse::{Multiplier, Tile};

/// Blocks that are not in use. An iteration takes its own from here, and allocates nothing.
type Pool = Rc<RefCell<Vec<Bands>>>;

pub(super) struct GpuBlock {
    bands: Bands,
    /// The columns past these are zero, and are not fetched.
    columns: usize,
    /// The matrix's norm, to the power of the sparse products that have made the block since it last
    /// had columns of about unit length.
    magnitude: f64,
    pool: Pool,
}

impl Drop for GpuBlock {
    fn drop(&mut self) {
        self.pool.borrow_mut().push(std::mem::take(&mut self.bands));
    }
}

impl GpuBlock {
    /// Inner products reach the fourth power of the matrix's norm, which single precision may not hold.
    fn scaled(&self) -> Scaled<'_> {
        const MAX_EXPONENT: f64 = 100.0;
        let exponent = self.magnitude.log2().clamp(-MAX_EXPONENT, MAX_EXPONENT);
        Scaled {
            block: &self.bands,
            scale: 2.0f32.powi(-exponent as i32),
        }
    }
}

struct Sparse<'a> {
    rows: Cow<'a, SparseRows>,
    /// Without these the rows go up for each product.
    resident: Option<Vec<Tile>>,
}

impl<'a> Sparse<'a> {
    fn new(rows: Cow<'a, SparseRows>) -> Self {
        Self {
            rows,
            resident: None,
        }
    }

    fn add_product(
        &self,
        multiplier: &mut Multiplier,
        dense: &Bands,
        product: &Bands,
    ) -> Result<()> {
        match &self.resident {
            Some(tiles) => multiplier.add_product(tiles, dense, product),
            None => multiplier.add_streamed_product(&self.rows, 0..self.rows.len(), dense, product),
        }
    }
}

/// One direction of the operator.
struct Product<'a> {
    matrix: Sparse<'a>,
    /// The outer product to be taken away, as two more sparse products: a row, and then a column.
    centring: Option<[Sparse<'a>; 2]>,
}

impl<'a> Product<'a> {
    fn new(operator: &'a Operator, direction: Direction) -> Self {
        let centring = operator.outer(direction).map(|Outer { left, right }| {
            let mut row = SparseRows::new(right.len());
            row.push((0..).zip(right.iter().map(|&weight| weight as f32)));
            let negated = |(): &mut (), at: usize| vec![(0, -left[at] as f32)];
            let column = SparseRows::build(0..left.len(), 1, || (), negated);
            [row, column].map(|rows| Sparse::new(Cow::Owned(rows)))
        });
        Self {
            matrix: Sparse::new(Cow::Borrowed(operator.sparse(direction))),
            centring,
        }
    }

    fn factors(&mut self) -> impl Iterator<Item = &mut Sparse<'a>> {
        std::iter::once(&mut self.matrix).chain(self.centring.iter_mut().flatten())
    }
}

pub(super) struct GpuBackend<'a> {
    gpu: Gpu,
    width: usize,
    norm: f64,
    /// In the order of [`Direction::BOTH`].
    products: [Product<'a>; 2],
    multiplier: Multiplier,
    dense: DenseProducts,
    /// One row, which lies between the two products of centring.
    sums: Bands,
    pool: Pool,
}

impl<'a> GpuBackend<'a> {
    pub fn new(gpu: &Gpu, operator: &'a Operator, width: usize) -> Result<Self> {
        let width = width.next_multiple_of(LANES);
        let longer = operator.longer_side();
        let shorter = operator.shorter_side();
        let blocks = [longer, longer, shorter, shorter];
        let layout = Layout::new(gpu, longer, width);
        let block_bytes = 4 * ((blocks.iter().sum::<usize>() + 1) * width) as u64;
        gpu.require_room(
            block_bytes + layout.bytes() + Multiplier::min_bytes(gpu, width, longer),
            &format!("Lower {} or {}", field("dimensions"), field("max_words")),
        )?;
        let pool = blocks
            .into_iter()
            .map(|rows| Bands::zeros(gpu, rows, width));
        let mut backend = Self {
            gpu: gpu.clone(),
            width,
            norm: operator.norm_squared.sqrt(),
            products: Direction::BOTH.map(|direction| Product::new(operator, direction)),
            multiplier: Multiplier::new(gpu, width)?,
            dense: DenseProducts::new(gpu, layout)?,
            sums: Bands::zeros(gpu, 1, width)?,
            pool: Rc::new(RefCell::new(pool.collect::<Result<_>>()?)),
        };
        backend.make_resident_if_it_fits()?;
        Ok(backend)
    }

    /// All of the matrix stays or none, so that streaming has whatever room there is.
    fn make_resident_if_it_fits(&mut self) -> Result<()> {
        let factors = Vec::from_iter(self.products.iter_mut().flat_map(Product::factors));
        let uploads = factors
            .iter()
            .map(|sparse| self.multiplier.upload(&sparse.rows));
        let resident = if_it_fits(uploads.collect::<Result<Vec<_>>>())?;
        for (sparse, tiles) in factors.into_iter().zip(resident.unwrap_or_default()) {
            sparse.resident = Some(tiles);
        }
        Ok(())
    }

    /// A block from the pool, with whatever it last held.
    fn block(&self, rows: usize) -> GpuBlock {
        let mut pool = self.pool.borrow_mut();
        let at = pool.iter().position(|bands| bands.rows == rows);
        GpuBlock {
            bands: pool.swap_remove(at.expect("two blocks on each side are enough")),
            columns: self.width,
            magnitude: 1.0,
            pool: Rc::clone(&self.pool),
        }
    }
}

impl Backend for GpuBackend<'_> {
    type Block = GpuBlock;

    fn store(&mut self, block: Block) -> Result<GpuBlock> {
        let stored = self.block(block.rows);
        stored.bands.write(&block.values).map(|()| stored)
    }

    fn fetch(&mut self, block: GpuBlock) -> Result<Block> {
        let mut whole = Block::zeros(block.bands.rows, self.width);
        block.bands.read_into(&mut whole.values)?;
        self.gpu.ensure_finite(&whole.values)?;
        Ok(Block::from_fn(whole.rows, block.columns, |i, j| {
            whole.row(i)[j]
        }))
    }

    fn multiply(&mut self, direction: Direction, block: &GpuBlock) -> Result<GpuBlock> {
        let Product { matrix, centring } = &self.products[direction as usize];
        let mut product = self.block(matrix.rows.len());
        product.magnitude = block.magnitude * self.norm;
        product.bands.clear()?;
        matrix.add_product(&mut self.multiplier, &block.bands, &product.bands)?;
        if let Some([row, column]) = centring {
            self.sums.clear()?;
            row.add_product(&mut self.multiplier, &block.bands, &self.sums)?;
            column.add_product(&mut self.multiplier, &self.sums, &product.bands)?;
        }
        Ok(product)
    }

    fn inner_products(&mut self, left: &GpuBlock, right: &GpuBlock) -> Result<Mat<f64>> {
        self.dense.inner_products(left.scaled(), right.scaled())
    }

    fn gram(&mut self, block: &GpuBlock) -> Result<Mat<f64>> {
        let rough = self.inner_products(block, block)?;
        let is_sound = (0..self.width).all(|i| rough[(i, i)] >= 0.0);
        self.gpu
            .ensure(is_sound, "it returned a sum of squares below 0")?;
        let Some(axes) = Axes::of(&rough)? else {
            return Ok(rough);
        };
        let turned = self.times(block, axes.rotation.as_ref())?;
        Ok(axes.turn_back(&self.inner_products(&turned, &turned)?))
    }

    fn times(&mut self, block: &GpuBlock, small: MatRef<f64>) -> Result<GpuBlock> {
        let mut product = self.block(block.bands.rows);
        product.columns = small.ncols();
        self.dense.times(&block.bands, small, &product.bands)?;
        Ok(product)
    }

    fn subtract_multiple(
        &mut self,
        block: &mut GpuBlock,
        multiple: f32,
        other: &GpuBlock,
    ) -> Result<()> {
        self.dense
            .subtract_multiple(&block.bands, multiple, &other.bands)
    }

    fn ensure(&self, holds: impl FnOnce() -> bool, problem: &str) -> Result<()> {
        self.gpu.ensure(holds(), problem)
    }
}

/// This module's GPU kernels, which are the same at every size.
#[cfg(test)]
pub(crate) fn kernel_variants(_: crate::compute::gpu::Lanes) -> Vec<crate::compute::gpu::Kernel> {
    let dense = dense::Kernels::new();
    vec![
        sparse::kernel(),
        dense.inner_products,
        dense.sum_slots,
        dense.dense_product,
        dense.subtract_multiple,
    ]
}
