(* A sum of ReLUs is a line between two knots. What follows works those lines out from the weights, in exact
   fractions, and holds them to the pieces. So nothing rests on the pieces being the right ones. *)
Definition hinge t := (t + Rabs t) / 2.
Definition add_unit x sum (u : Q * Q * Q) := let '(c, w, b) := u in sum + Q2R c * hinge (Q2R w * x + Q2R b).
Definition line := (Q * Q)%type.
Definition on (l : line) x := Q2R (fst l) + Q2R (snd l) * x.
Definition knot (u : Q * Q * Q) := let '(c, w, b) := u in (- b / w)%Q.
Definition bend (u : Q * Q * Q) := let '(c, w, b) := u in (c * Qabs w)%Q.
Definition add_left (l : line) (u : Q * Q * Q) : line :=
  let '(c, w, b) := u in
  match (w ?= 0)%Q, (b ?= 0)%Q with
  | Lt, _ | Eq, Gt => (Qred (fst l + c * b), Qred (snd l + c * w))
  | _, _ => l
  end.
Fixpoint bends us x := match us with [] => 0 | u :: us => Q2R (bend u) * hinge (x - Q2R (knot u)) + bends us x end.

Lemma hinge_cases t : t <= 0 /\ hinge t = 0 \/ 0 <= t /\ hinge t = t.
Proof. unfold hinge, Rabs. destruct Rcase_abs; lra. Qed.

Lemma Q2R_red q : Q2R (Qred q) = Q2R q.
Proof. apply Qeq_eqR, Qred_correct. Qed.

Lemma signs q : match (q ?= 0)%Q with Lt => Q2R q < 0 | Eq => Q2R q = 0 | Gt => 0 < Q2R q end.
Proof. rewrite <- RMicromega.Q2R_0. destruct (Qcompare_spec q 0); auto using Qeq_eqR, Qlt_Rlt. Qed.

Lemma Q2R_abs q : Q2R (Qabs q) = Rabs (Q2R q).
Proof.
  apply Qabs_case; intros H; apply Qle_Rle in H; rewrite RMicromega.Q2R_0 in H.
  - now rewrite Rabs_pos_eq.
  - now rewrite Q2R_opp, Rabs_left1.
Qed.

Lemma unit_bends l u x : add_unit x (on l x) u = on (add_left l u) x + bends [u] x.
Proof.
  destruct u as [[c w] b]. cbn [add_unit add_left bends bend knot]. rewrite Q2R_mult, Q2R_abs.
  assert (Hk : Q2R w <> 0 -> Q2R w * x + Q2R b = Q2R w * (x - Q2R (- b / w))).
  { intros H. rewrite Q2R_div, Q2R_opp; [now field |]. contradict H. now rewrite <- RMicromega.Q2R_0; apply Qeq_eqR. }
  generalize dependent (x - Q2R (- b / w)). intros t Hk. unfold hinge, on.
  generalize (signs w) (signs b). destruct (w ?= 0)%Q; [destruct (b ?= 0)%Q | |]; intros Hw Hb;
    cbn [fst snd]; rewrite ?Q2R_red, ?Q2R_plus, ?Q2R_mult.
  1-3: rewrite Hw, Rmult_0_l, Rplus_0_l, Rabs_R0; unfold Rabs at 1; destruct Rcase_abs; nra.
  all: replace (Q2R b) with (Q2R w * t - Q2R w * x) by lra; rewrite Rplus_minus, Rabs_mult.
  - rewrite (Rabs_left (Q2R w)) by easy. field.
  - rewrite (Rabs_pos_eq (Q2R w)) by lra. field.
Qed.

Lemma units_bend us x : forall l rest, fold_left (add_unit x) us (on l x + rest) = on (fold_left add_left us l) x + bends us x + rest.
Proof.
  induction us as [| u us IH]; intros l rest; cbn [fold_left bends]; [ring |].
  replace (add_unit x (on l x + rest) u) with (on (add_left l u) x + (bends [u] x + rest)).
  - rewrite IH. cbn [bends]. ring.
  - rewrite <- Rplus_assoc, <- unit_bends. destruct u as [[c w] b]. cbn [add_unit]. ring.
Qed.

Section Pieces.
Variables (first last : Q) (fine : R -> R -> Prop).

Record piece := { from : Q; to : Q; along : line; checked : forall x, Q2R from <= x <= Q2R to -> fine x (on along x) }.

Definition same (l m : line) := Qeq_bool (fst l) (fst m) && Qeq_bool (snd l) (snd m).
Definition spans (p : piece) l a b :=
  same (along p) l && (negb (Qle_bool (Qmax a first) (Qmin b last))
                       || Qle_bool (from p) (Qmax a first) && Qle_bool (Qmin b last) (to p)).
Fixpoint rising a us := match us with [] => true | u :: us => Qle_bool a (knot u) && rising (knot u) us end.
Fixpoint covers ps us l a :=
  match ps, us with
  | [], _ => false
  | p :: _, [] => spans p l a last
  | p :: ps, u :: us =>
    spans p l a (knot u) && covers ps us (fst (along p) - bend u * knot u, snd (along p) + bend u)%Q (knot u)
  end.
Definition start us := match us with [] => first | u :: _ => Qmin first (knot u) end.

Lemma below p q : Qle_bool p q = true -> Q2R p <= Q2R q.
Proof. intros H. now apply Qle_Rle, Qle_bool_iff. Qed.

Lemma spans_fine p l a b x : spans p l a b = true ->
  (forall t, on (along p) t = on l t) /\ (Q2R first <= x <= Q2R last -> Q2R a <= x <= Q2R b -> fine x (on l x)).
Proof.
  intros [[E0%Qeq_bool_eq%Qeq_eqR E1%Qeq_bool_eq%Qeq_eqR]%andb_prop H]%andb_prop.
  assert (E : forall t, on (along p) t = on l t) by (intros t; unfold on; now rewrite E0, E1).
  split; [easy |]. intros Hx Hab. rewrite <- E. apply checked.
  assert (Q2R (Qmax a first) <= x) by (destruct (Q.max_dec a first) as [->%Qeq_eqR | ->%Qeq_eqR]; easy).
  assert (x <= Q2R (Qmin b last)) by (destruct (Q.min_dec b last) as [->%Qeq_eqR | ->%Qeq_eqR]; easy).
  apply orb_prop in H as [H | [?%below ?%below]%andb_prop]; [| lra].
  rewrite (proj2 (Qle_bool_iff _ _)) in H; [easy | apply Rle_Qle; lra].
Qed.

Lemma rising_flat us x : forall a, rising a us = true -> x <= Q2R a -> bends us x = 0.
Proof.
  induction us as [| u us IH]; [easy |]. intros a [?%below H]%andb_prop Hx. cbn [bends].
  rewrite (IH _ H) by lra. replace (hinge _) with 0 by (generalize (hinge_cases (x - Q2R (knot u))); lra). ring.
Qed.

Lemma covers_fine x : Q2R first <= x <= Q2R last ->
  forall us ps l a, covers ps us l a = true -> rising a us = true -> Q2R a <= x -> fine x (on l x + bends us x).
Proof.
  intros Hx. induction us as [| u us IH]; intros [| p ps] l a; try easy; cbn [covers rising bends].
  - intros [_ H]%(spans_fine _ _ _ _ x) _ Ha. rewrite Rplus_0_r. now apply H.
  - intros [[E H]%(spans_fine _ _ _ _ x) Hrest]%andb_prop [_ Hrise]%andb_prop Ha.
    destruct (hinge_cases (x - Q2R (knot u))) as [[? ->] | [? ->]].
    + rewrite (rising_flat _ _ _ Hrise), Rmult_0_r, 2!Rplus_0_r by lra. apply H; lra.
    + refine (eq_ind _ (fine x) (IH _ _ _ Hrest Hrise ltac:(lra)) _ _).
      rewrite <- E. unfold on. cbn [fst snd]. rewrite Q2R_minus, Q2R_plus, Q2R_mult. ring.
Qed.

Lemma by_pieces bias us ps :
  covers ps us (fold_left add_left us (bias, 0%Q)) (start us) && rising (start us) us = true ->
  forall x, Q2R first <= x <= Q2R last -> fine x (fold_left (add_unit x) us (Q2R bias)).
Proof.
  intros [Hc Hr]%andb_prop x Hx.
  replace (Q2R bias) with (on (bias, 0%Q) x + 0) by (unfold on; cbn [fst snd]; rewrite RMicromega.Q2R_0; ring).
  rewrite units_bend, Rplus_0_r. apply (covers_fine x Hx _ _ _ _ Hc Hr).
  apply Rle_trans with (Q2R first); [| easy]. apply Qle_Rle. destruct us; [apply Qle_refl | apply Q.le_min_l].
Qed.
End Pieces.

